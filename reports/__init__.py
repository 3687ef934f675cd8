"""Showing results: dashboards, the teacher's pages, documents to sign, survey results and exports."""

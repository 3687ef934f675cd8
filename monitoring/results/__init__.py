"""Dashboards, the pages of a teacher and a class, and printed reports."""

"""Helpers that know nothing of teaching: sheets, jobs, the audit log, tables and charts."""

"""Submission-in forms."""

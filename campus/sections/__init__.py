"""Sections, and who teaches and attends each."""

"""Entering, locking and showing students' marks."""

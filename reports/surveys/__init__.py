"""Surveys' results."""

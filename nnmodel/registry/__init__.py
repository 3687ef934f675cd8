"""Stored models, their cards, and which one is in use."""

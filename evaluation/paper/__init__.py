"""Printing paper forms and typing them in."""

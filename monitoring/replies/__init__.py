"""Teachers' replies to their classes."""

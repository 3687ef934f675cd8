"""A learning platform's figures."""

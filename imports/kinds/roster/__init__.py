"""A term's roster."""

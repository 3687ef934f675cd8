"""Student clubs and their members."""

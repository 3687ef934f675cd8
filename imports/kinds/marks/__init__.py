"""Mark registers."""

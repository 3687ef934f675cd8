"""Adding and editing people and their roles."""

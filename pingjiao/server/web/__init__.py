"""gunicorn, set up to take requests straight from browsers."""

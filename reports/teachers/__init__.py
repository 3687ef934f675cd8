"""One teacher's results and feedback."""

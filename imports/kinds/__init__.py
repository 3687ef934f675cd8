"""One module for each kind of file. Its `prepare` reads and checks an upload, and returns what writes it."""

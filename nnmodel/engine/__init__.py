"""Networks and their training, in NumPy alone. Start at `fitting.fit`."""

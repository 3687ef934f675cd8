"""When it is asked and of whom: rounds, their progress, and chasing students."""

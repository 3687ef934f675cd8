"""One module for each protocol of campus sign-in. Only the one that is configured is ever imported."""

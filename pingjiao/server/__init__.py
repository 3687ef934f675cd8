"""Running the processes, and telling how they are."""

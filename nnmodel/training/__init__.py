"""Starting, running and following trainings."""

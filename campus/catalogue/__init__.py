"""The college's terms, departments, courses and programmes."""

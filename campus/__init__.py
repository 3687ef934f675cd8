"""Terms, courses, sections, who teaches and attends what, and marks."""

"""Students' comments and their moderation."""

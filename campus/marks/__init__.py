"""Students' marks as they are stored, and the lock on them."""

"""Students' anonymous ballots, and the boxes that hold them."""

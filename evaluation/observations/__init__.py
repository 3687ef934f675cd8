"""Named ratings by peers, experts, leaders and teachers themselves, and the visits that lead to them."""

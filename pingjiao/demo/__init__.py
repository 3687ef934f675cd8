"""A simulated college. Nobody in it exists, and nobody rated anything."""

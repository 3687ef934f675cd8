"""The office's decisions on a teacher's term: voids, incidents, bands and ties."""

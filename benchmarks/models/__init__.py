"""How accurate the networks are. docs/models.md gives the figures."""

"""Backups: one archive that restores into either engine."""

"""The scoring arithmetic, in exact fractions and free of Django. docs/scoring.md states each formula."""

"""Sorting scores into bins five points wide, for charts and for the lists behind them."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from django.db.models import Q

WIDTH, FIRST, LAST = 5, 55, 95  # The first and the last bin are open-ended.
# Labels, by each bin's start.
BINS = {FIRST: f"<{FIRST + WIDTH}"} | {start: f"{start}+" for start in range(FIRST + WIDTH, LAST + 1, WIDTH)}


def bin_of(score: Decimal | float) -> int:
    return min(LAST, max(FIRST, int(score) // WIDTH * WIDTH))


def in_bin(field: str, start: int) -> Q:
    """The rows whose `field` falls in that bin."""
    from_start = Q(**{f"{field}__gte": 0 if start == FIRST else start})
    return from_start if start == LAST else from_start & Q(**{f"{field}__lt": start + WIDTH})


def histogram(scores: Iterable[Decimal | float | None]) -> dict[str, int]:
    """How many scores each bin holds, by its label."""
    counts = Counter(bin_of(score) for score in scores if score is not None)
    return {label: counts[start] for start, label in BINS.items()}

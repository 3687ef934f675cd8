"""Totals counted in steps of five points, for charts."""

from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

WIDTH, FIRST, LAST = 5, 55, 95


def binned(totals: Iterable[Decimal | None]) -> dict[str, int]:
    bins = Counter(
        min(LAST, max(FIRST, int(total) // WIDTH * WIDTH)) for total in totals if total is not None
    )
    return {
        f"<{FIRST + WIDTH}" if start == FIRST else f"{start}+": bins[start]
        for start in range(FIRST, LAST + 1, WIDTH)
    }

"""From totals to final bands and ranks: committees' bands, incidents, quotas and ties."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, TypeVar

from msgspec import Struct

from common.rounding import plain
from scoring.formulas.rules import BANDS

Key = TypeVar("Key", bound=Hashable)
TOP, SECOND = BANDS[:2]
# Where a teacher in the top band stands against the quota.
WITHIN, OUTSIDE, CHOSEN, PASSED_OVER, UNDECIDED = "within", "outside", "chosen", "passed_over", "undecided"
TIED = (CHOSEN, PASSED_OVER, UNDECIDED)  # At the quota's line.


class Entry(NamedTuple):
    department: int
    total: Decimal | None
    band: str  # From the total, or from a committee where there is none.
    highest_band: str = TOP
    tie_band: str = ""  # What the office decided, should this teacher be tied at the quota's line.


class Quota(Struct, frozen=True):
    """Where a teacher stands against their department's quota. Results store it."""

    share: Decimal
    teachers: int  # Those in the department who have a total.
    places: int
    outcome: str
    tied_places: int = 0  # The places left for those tied at the line.


@dataclass
class Standing:
    band: str
    is_capped: bool
    rank: int | None
    department_rank: int | None
    quota: Quota | None = None


def standings(entries: Sequence[Entry], quotas: Mapping[int, Decimal]) -> list[Standing]:
    """Each entry's final band and ranks. `quotas` is each department's share of the top band, in percent."""
    found = []
    departments: defaultdict[int, dict[int, Decimal]] = defaultdict(dict)
    placed = both_ranks([(entry.department, entry.total) for entry in entries])
    for position, entry in enumerate(entries):
        band = entry.band and max(entry.band, entry.highest_band, key=BANDS.index)
        found.append(Standing(band, band != entry.band, *placed[position]))
        if entry.total is not None:
            departments[entry.department][position] = entry.total
    for department, totals in departments.items():
        if quotas[department] < 100:
            top = [position for position in totals if found[position].band == TOP]
            candidates = [(totals[position], entries[position].tie_band) for position in top]
            for position, quota in zip(
                top, _ration(candidates, len(totals), quotas[department]), strict=True
            ):
                found[position].quota = quota
                found[position].band = TOP if quota.outcome in (WITHIN, CHOSEN) else SECOND
    return found


def both_ranks(teachers: Sequence[tuple[int, Decimal | None]]) -> list[tuple[int | None, int | None]]:
    """For each (department, total): the rank in the college and in that department."""
    departments: defaultdict[int, dict[int, Decimal]] = defaultdict(dict)
    for position, (department, total) in enumerate(teachers):
        if total is not None:
            departments[department][position] = total
    college = ranks({position: total for own in departments.values() for position, total in own.items()})
    within = {position: rank for own in departments.values() for position, rank in ranks(own).items()}
    return [(college.get(position), within.get(position)) for position in range(len(teachers))]


def ranks(totals: Mapping[Key, Decimal]) -> dict[Key, int]:
    """Equal totals share a rank: 1, 2, 2, 4."""
    ascending = sorted(totals.values())
    return {key: len(ascending) - bisect_right(ascending, total) + 1 for key, total in totals.items()}


def _ration(candidates: list[tuple[Decimal, str]], teachers: int, share: Decimal) -> list[Quota]:
    share, places = Decimal(plain(share)), int(teachers * share // 100)
    if len(candidates) <= places:
        return [Quota(share, teachers, places, WITHIN)] * len(candidates)
    line = sorted((total for total, _band in candidates), reverse=True)[places]  # The first without a place.
    left = places - sum(total > line for total, _band in candidates)
    decided = [band for total, band in candidates if total == line]
    chosen = decided.count(TOP)
    is_settled = chosen == left or (chosen < left and all(decided))

    def quota(total: Decimal, band: str) -> Quota:
        if total != line or not left:
            return Quota(share, teachers, places, WITHIN if total > line else OUTSIDE)
        outcome = (CHOSEN if band == TOP else PASSED_OVER) if is_settled else UNDECIDED
        return Quota(share, teachers, places, outcome, left)

    return [quota(*candidate) for candidate in candidates]

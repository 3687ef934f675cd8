"""The department's and the course type's figures that a teacher is shown beside their own.

A mean of a large group is not safe by itself: two groups that differ by one colleague give that colleague away. So
classes are first sorted into cells, one per department and course type, and every figure is made of whole cells
with enough teachers. Whatever is subtracted from whatever, whole cells are left.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from statistics import fmean
from typing import NamedTuple, TypeVar

from msgspec import Struct

from common.rounding import round_half_up

Group = TypeVar("Group")
LEAST_TEACHERS = 5
MIXED = ""  # A department's small cells pool here, for the department's figure alone.


class Means(Struct, frozen=True):
    """A group's figures on one measure. Only an indicator has more than a mean."""

    mean: Decimal
    response: Decimal | None = None
    shares: tuple[Decimal, ...] = ()  # The percentage of answers at each level.


Figures = dict[str, Means]  # By measure.


class Comparisons(Struct):
    departments: dict[int, Figures] = {}
    course_types: dict[str, Figures] = {}


class Reading(NamedTuple):
    """One measure, such as an indicator, over one teacher's counted classes of one course type."""

    measure: str
    department: int
    course_type: str
    teacher: int
    values: Sequence[float]  # In the order of `Means`.


def of(readings: Iterable[Reading]) -> Comparisons:
    """Every group's means. Each reading weighs alike, so no large class dominates."""
    safe = [reading for cell in safe_cells(readings) for reading in cell]
    return Comparisons(
        _means((one.department, one) for one in safe),
        _means((one.course_type, one) for one in safe if one.course_type != MIXED),
    )


def safe_cells(readings: Iterable[Reading]) -> list[list[Reading]]:
    pooled: list[Reading] = []
    for cell in _cells(readings):
        pooled += cell if _is_large(cell) else [one._replace(course_type=MIXED) for one in cell]
    return list(filter(_is_large, _cells(pooled)))


def _cells(readings: Iterable[Reading]) -> Iterable[list[Reading]]:
    cells = defaultdict(list)
    for one in readings:
        cells[one.measure, one.department, one.course_type].append(one)
    return cells.values()


def _is_large(cell: list[Reading]) -> bool:
    return len({one.teacher for one in cell}) >= LEAST_TEACHERS


def _means(grouped: Iterable[tuple[Group, Reading]]) -> dict[Group, Figures]:
    members = defaultdict(list)
    for group, one in grouped:
        members[group, one.measure].append(one.values)
    figures: dict[Group, Figures] = {}
    for (group, measure), values in members.items():
        mean, *more = [round_half_up(fmean(column), 1) for column in zip(*values, strict=True)]
        figures.setdefault(group, {})[measure] = (
            Means(mean, more[0], tuple(more[1:])) if more else Means(mean)
        )
    return figures

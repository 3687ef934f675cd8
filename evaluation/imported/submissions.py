"""The filled-in forms that an import is given, and the faults and counts that it reports."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from common.errors import Refusal
from evaluation.questionnaires.answers import Filled

Target = tuple[int, str]  # A teaching assignment's id, and the party that rated it.
Form = tuple[int | None, Filled]  # The rater's primary key, which a student's form may lack.
Forms = Mapping[Target, Sequence[Form]]


class Fault(NamedTuple):
    target: Target
    position: int  # Of the form, among its target's.
    cause: str
    is_about_rater: bool = False


class FormFaults(Refusal):
    def __init__(self, faults: Collection[Fault]) -> None:
        self.faults = faults
        super().__init__(*(fault.cause for fault in faults))


@dataclass
class Counts:
    """How many of the forms given were added, changed and unchanged, and how many stored ones made way."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0


@dataclass
class Outcome:
    ballots: Counts = field(default_factory=Counts)
    ratings: Counts = field(default_factory=Counts)
    closed_online: int = 0  # Empty online boxes that were sealed in favour of these ballots.

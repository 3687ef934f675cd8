"""What a model is trained on, whatever its source."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from nnmodel.engine.samples import Samples
from nnmodel.models import Source
from nnmodel.profiles import Profile


class Omission(StrEnum):
    NO_OVERALL = "no-overall"
    NO_PROFILE = "no-profile"
    OTHER_INDICATORS = "other-indicators"  # name: the questionnaire's
    NO_HEADER = "no-header"  # name: the column's letter


class LeftOut(NamedTuple):
    why: Omission
    number: int
    name: str = ""


@dataclass(frozen=True)
class TrainingSet:
    source: Source
    samples: Samples
    left_out: Sequence[LeftOut] = ()
    file_name: str = ""
    term_ids: Sequence[int] = ()
    profiles: Sequence[Profile] = ()  # One for each sample, if the samples are classes.

    def __len__(self) -> int:
        return len(self.samples.target)

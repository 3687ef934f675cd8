"""The kinds of survey. A new one is a file in evaluation/questionnaires/shipped/ and an entry here: see docs/surveys.md."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from evaluation.models import DEFAULT_FLOOR, Party, Questionnaire, Round
from evaluation.questionnaires import versions
from evaluation.surveys.topics import CLUBS, PROGRAMMES, SECTIONS, About


@dataclass(frozen=True)
class Kind:
    key: str  # Also its questionnaire's `shipped_as`.
    label: StrOrPromise
    about: About
    preset: str = ""  # The network that learns from its forms.
    settings: Mapping[str, float] = field(default_factory=dict)  # Those that differ from the preset's.
    is_ranked: bool = False
    has_levels: bool = False  # Its score is an index from 1 to 5, not points out of 100.
    # The overall question and those whose keys begin so may be tied to a student, and all others are private. So
    # a question that is added later is private unless somebody means it not to be.
    named_prefix: str = ""

    def __str__(self) -> str:
        return str(self.label)

    @property
    def party(self) -> str:
        return "" if self.about.by_link else Party.STUDENT

    def questionnaire(self) -> Questionnaire:
        return versions.latest_versions().get(shipped_as=self.key)

    def blockers(self, round_: Round) -> Iterator[str]:
        if not self.about.topics(round_).exists():
            yield str(self.about.when_none)
        if self.named_prefix and round_.floor < DEFAULT_FLOOR:
            text = _("This survey asks about private matters, so its figures need at least %(floor)d forms.")
            yield text % {"floor": DEFAULT_FLOOR}


_KINDS = [
    Kind(
        "learning-state",
        _("Learning state"),
        SECTIONS,
        "learning-state",
        has_levels=True,
        named_prefix="study_",
    ),
    # At the preset's own goal, training stops while the network still scores all clubs much alike.
    Kind("clubs", _("Club review"), CLUBS, "club", {"goal": 0.001}, is_ranked=True),
    Kind("graduates", _("Graduates"), PROGRAMMES),
    Kind("employers", _("Employers"), PROGRAMMES),
]
KINDS = {kind.key: kind for kind in _KINDS}


def private_places(questionnaire: Questionnaire) -> list[int]:
    """Where the private questions stand in a form. Only a named survey has any."""
    if not (prefix := _named_prefix(questionnaire)):
        return []
    questions = enumerate(questionnaire.indicators)
    return [place for place, question in questions if not question.key.startswith(prefix)]


def named_keys(questionnaire: Questionnaire) -> list[str]:
    """Of a named survey's other questions."""
    if not (prefix := _named_prefix(questionnaire)):
        return []
    return [one.key for one in questionnaire.questions if one.is_overall or one.key.startswith(prefix)]


def _named_prefix(questionnaire: Questionnaire) -> str:
    return kind.named_prefix if (kind := KINDS.get(questionnaire.shipped_as)) else ""

"""What a survey can be about, and who is then asked."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import F, QuerySet, Value
from django.db.models.expressions import Combinable
from django.db.models.functions import Concat
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from campus.clubs import membership
from campus.models import Club, Programme, Section
from common.queries import count_of
from evaluation.models import Link, Round, Subject
from evaluation.rounds import invitations


@dataclass(frozen=True)
class About:
    field: str  # The Subject's.
    label: StrOrPromise
    title: Combinable  # Of a Subject.
    candidates: Callable[[Round], QuerySet[Any]]
    asked: Combinable  # How many may answer on a Subject.
    when_none: StrOrPromise
    by_link: bool = False

    def topics(self, round_: Round) -> QuerySet[Any]:
        found = self.candidates(round_)
        return found.filter(department=round_.department_id) if round_.department_id else found

    @property
    def department(self) -> str:
        """The way from a Subject to its department."""
        return f"{self.field}__department"

    def described(self, subjects: QuerySet[Subject]) -> QuerySet[Any]:
        return subjects.annotate(
            topic=F(self.field),
            title=self.title,
            department=F(f"{self.department}__name"),
            forms=F("box__count"),
        )


def _sections(round_: Round) -> QuerySet[Section]:
    in_term = Section.objects.filter(term=round_.held_in_id)
    return in_term.filter(pk=round_.section_id) if round_.section_id else in_term


SECTIONS = About(
    "section",
    _("Section"),
    Concat("section__course__name", Value(" · "), "section__code"),
    _sections,
    invitations.number_asked(),
    _("There are no sections to rate. Import the term's roster."),
)
CLUBS = About(
    "club",
    _("Club"),
    F("club__name"),
    lambda _round: Club.objects.filter(is_active=True),
    count_of(membership.members(), "club", "club"),
    _("There are no clubs to rate. Add or import them under Clubs."),
)
PROGRAMMES = About(
    "programme",
    _("Programme"),
    F("programme__name"),
    lambda _round: Programme.objects.all(),
    count_of(Link.objects.all(), "box"),
    _("There are no programmes to rate. Add them under Timetable, Programmes."),
    by_link=True,
)

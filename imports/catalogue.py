"""The kinds of file that can be imported, in the order in which a college needs them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from imports.fields import Field
from imports.kinds import marks, people, questionnaire, ratings, roster, roster_rows, rules
from imports.upload import Upload, Write


@dataclass(frozen=True)
class Kind:
    name: str
    label: StrOrPromise
    purpose: StrOrPromise
    prepare: Callable[[Upload], Write]
    fields: Sequence[Field] = ()
    options: tuple[str, ...] = ()  # Attributes of an Upload.


_KINDS = [
    Kind(
        "people",
        _("People"),
        _("Add staff and students, give them roles and correct their details. Nobody is removed."),
        people.prepare,
        people.FIELDS,
    ),
    Kind(
        "roster",
        _("Roster"),
        _(
            "Load who teaches and attends each section. The term, its courses and its people are created as needed."
        ),
        roster.prepare,
        roster_rows.FIELDS,
        ("term",),
    ),
    Kind(
        "questionnaire",
        _("Questionnaire"),
        _("Load your own questions. A questionnaire that has been answered gets a new version."),
        questionnaire.prepare,
        questionnaire.FIELDS,
        ("name",),
    ),
    Kind(
        "marks",
        _("Marks"),
        _("Load students' marks: coursework with exam, or the total, or all three."),
        marks.prepare,
        marks.FIELDS,
        ("term", "section"),
    ),
    Kind(
        "ratings",
        _("Ratings"),
        _(
            "Load ratings from paper forms, a survey site or an earlier year. The file itself is never stored."
        ),
        ratings.prepare,
        ratings.FIELDS,
        ("term", "questionnaire", "section", "teacher", "party", "replace"),
    ),
    Kind(
        "rules",
        _("Scoring rules"),
        _("Load a TOML file as the next version of the scoring rules."),
        rules.prepare,
    ),
]
KINDS = {kind.name: kind for kind in _KINDS}

"""The learning platform's figures for each section: five usual measures, and any others by their own names."""

import re
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from campus.models import Measure, Term

ATTENDANCE, ONLINE_HOURS, HOMEWORK = "attendance", "online_hours", "homework"
DISCUSSION, QUIZ = "discussion", "quiz"
USUAL = {
    ATTENDANCE: _("Attendance (%)"),
    ONLINE_HOURS: _("Hours online per student"),
    HOMEWORK: _("Homework handed in (%)"),
    DISCUSSION: _("Posts per student"),
    QUIZ: _("Mean quiz mark"),
}
OUT_OF_100 = (ATTENDANCE, HOMEWORK, QUIZ)
_NAMES_A_RATE = re.compile(
    r"率|比例|占比|百分比|进度|[%％]|(?<![a-z])(rate|percent(age)?)(?![a-z])", re.IGNORECASE
)


def label(name: str) -> str:
    return str(USUAL.get(name, name))


def is_percentage(name: str) -> bool:
    return name in OUT_OF_100 or bool(_NAMES_A_RATE.search(name))


def in_order(names: Iterable[str]) -> list[str]:
    """The usual measures first."""
    given = set(names)
    return [*(name for name in USUAL if name in given), *sorted(given - USUAL.keys())]


def of_term(term: Term) -> QuerySet[Measure]:
    return Measure.objects.filter(section__term=term)


def names_in(term: Term) -> list[str]:
    return in_order(of_term(term).values_list("name", flat=True).distinct())


def by_section(rows: QuerySet[Measure]) -> dict[int, dict[str, Decimal]]:
    found: defaultdict[int, dict[str, Decimal]] = defaultdict(dict)
    for section, name, value in rows.values_list("section", "name", "value"):
        found[section][name] = value
    return dict(found)

"""An academic year's results: the mean of each teacher's published term totals."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from accounts.access import Can, scope_of
from accounts.models import Person
from common.rounding import round_half_up
from scoring.formulas.standings import both_ranks
from scoring.models import ResultSet, TeacherResult
from scoring.publication import visibility

YEAR_OF_TERM = re.compile(r"(\d{4}-\d{4})-\d")  # As `campus.terms.normalise` writes a term's code.


@dataclass
class YearResult:
    """Names, department and title are those of the teacher's last term in the year."""

    teacher: int
    teacher_code: str
    teacher_name: str
    title: str
    department: int
    department_name: str
    term_totals: dict[str, Decimal] = field(default_factory=dict)
    total: Decimal | None = None
    rank: int | None = None
    department_rank: int | None = None
    publications: list[int] = field(default_factory=list)  # The ids of those that have this teacher.
    is_partial: bool = False  # A term is hidden from the reader.


def year_of(term_code: str) -> str:
    """Empty for a term whose name does not place it in an academic year."""
    return match[1] if (match := YEAR_OF_TERM.fullmatch(term_code)) else ""


def publications(before: ResultSet | None = None) -> dict[str, list[ResultSet]]:
    """By year, oldest first: each term's newest publication, or its newest when `before` was made."""
    published = ResultSet.objects.exclude(number=None).select_related("term").defer("quality", "parameters")
    if before:
        published = published.filter(pk__lt=before.trend_before or before.pk)
    newest = {one.term_id: one for one in published.order_by("term__starts_on", "term", "number")}
    years = defaultdict(list)
    for publication in newest.values():
        years[year_of(publication.term.code)].append(publication)
    return dict(years)


def results_for(person: Person, terms: list[ResultSet]) -> list[YearResult]:
    """Those in scope and one's own, which like the ranks waits until one may see every term of it.

    A year's total, less the terms shown, would give away a hidden term. So would its rank, its place in the list
    and the gap that it leaves in its department's ranks.
    """
    rows = _results(terms)
    sees_own = _sees_own(person, terms)
    if sees_own:
        for row, placed in zip(rows, both_ranks([(row.department, row.total) for row in rows]), strict=True):
            row.rank, row.department_rank = placed
    for publication in terms:
        visible = set(visibility.teachers(person, publication).values_list("teacher", flat=True))
        for row in rows:
            # They were in another department then, for instance.
            if publication.pk in row.publications and row.teacher not in visible:
                row.term_totals.pop(publication.term.code, None)
                row.is_partial, row.total, row.rank = True, None, None
    scope = scope_of(person, Can.SEE_RESULTS)
    rows = [row for row in rows if (sees_own if row.teacher == person.pk else scope.covers(row.department))]
    with_gaps = {row.department for row in rows if row.is_partial}
    for row in rows:
        if row.department in with_gaps:
            row.department_rank = None
    return _best_first(rows)


def matching(
    rows: list[YearResult], department: str = "", title: str = "", search: str = ""
) -> list[YearResult]:
    return [
        row
        for row in rows
        if department in ("", row.department_name)
        and title in ("", row.title)
        and search.strip().casefold() in f"{row.teacher_name} {row.teacher_code}".casefold()
    ]


def own_result(person: Person, terms: list[ResultSet]) -> YearResult | None:
    rows = _results(terms, teacher=person)
    return rows[0] if rows and _sees_own(person, terms) else None


def mean_total(term_totals: list[Decimal]) -> Decimal:
    return round_half_up(Fraction(sum(term_totals)) / len(term_totals))


def _sees_own(person: Person, terms: list[ResultSet]) -> bool:
    return all(visibility.sees_ranks(person, one) for one in visibility.held_back(person, terms))


def _results(terms: list[ResultSet], **filters: Person) -> list[YearResult]:
    rows: dict[int, YearResult] = {}
    names = ("teacher", "teacher_code", "teacher_name", "title", "department", "department_name")
    places = {publication.pk: place for place, publication in enumerate(terms)}
    found = TeacherResult.objects.filter(result_set__in=places, **filters)
    for version, total, *who in sorted(
        found.values_list("result_set", "total", *names), key=lambda row: -places[row[0]]
    ):
        row = rows.setdefault(who[0], YearResult(*who))
        row.publications.append(version)
        if total is not None:
            row.term_totals = {terms[places[version]].term.code: total, **row.term_totals}
    for row in rows.values():
        if row.term_totals:
            row.total = mean_total(list(row.term_totals.values()))
    return _best_first(rows.values())


def _best_first(rows: Iterable[YearResult]) -> list[YearResult]:
    return sorted(rows, key=lambda row: (row.total is None, -(row.total or 0), row.teacher_code))

"""The results of graduates' and employers' surveys, by programme and academic year."""

from collections import defaultdict
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts.access import Scope
from common.rounding import round_half_up
from common.web import downloads
from evaluation.models import Subject
from evaluation.surveys.kinds import KINDS, Kind
from reports.models import ReportedSurveys
from reports.surveys import results
from reports.surveys.results import SurveyResult
from scoring.models import ResultSet
from scoring.publication import years

YEARS_SHOWN = 5
BY_LINK = [kind for kind in KINDS.values() if kind.about.by_link]
PLACE = ("pk", "programme__name", "programme__department", "programme__department__name")


class YearScore(NamedTuple):
    """A programme's surveys in one year, taken together."""

    score: Decimal | None
    forms: int
    pk: int  # The subject of the last of them.


class ProgrammeRow(NamedTuple):
    programme: str
    department: str | None
    by_year: list[YearScore | None]


class ProgrammeTable(NamedTuple):
    """One kind of survey, with a row for each programme and a column for each year."""

    kind: Kind
    years: list[str]
    rows: list[ProgrammeRow]


def context(scope: Scope) -> dict[str, Any]:
    """Every closed survey within the scope, for reports/surveys/programmes_section.html."""
    return _context(list(_answered().values_list(*PLACE)), scope)


def published(publication: ResultSet, scope: Scope) -> dict[str, Any]:
    """The surveys in a quality report, which no later survey, new name or move of a programme changes."""
    return _context(_reported(publication).subjects, scope, years.year_of(publication.term.code))


def download_lines(page: dict[str, Any]) -> dict[str, downloads.Lines]:
    """The downloads of a page that shows this section."""
    return {table.kind.key: _lines(table) for table in page.get("programme_tables", ())}


def _lines(table: ProgrammeTable) -> downloads.Lines:
    yield _("Programme"), _("Department"), *(header for year in table.years for header in (year, ""))
    for row in table.rows:
        cells = ((one.score, f"({one.forms})") if one else (None, None) for one in row.by_year)
        yield row.programme, row.department, *chain(*cells)


def sweep() -> None:
    """Notes programmes' names and departments as they are at a publication, long before anyone may print it."""
    noted = ReportedSurveys.objects.values("publication")
    for publication in ResultSet.objects.exclude(number=None).exclude(pk__in=noted).only("created_at"):
        _reported(publication)


def _answered() -> QuerySet[Subject]:
    return results.closed(*BY_LINK).filter(box__count__gt=0)


def _reported(publication: ResultSet) -> ReportedSurveys:
    def closed_by_then() -> list[Any]:
        earlier = _answered().filter(part__round__closes_at__lte=publication.created_at)
        return list(earlier.order_by("pk").values_list(*PLACE))

    return ReportedSurveys.objects.get_or_create({"subjects": closed_by_then}, publication=publication)[0]


def _context(subjects: list[Any], scope: Scope, last_year: str = "") -> dict[str, Any]:
    """A table for each kind that has results. `last_year`, such as 2025-2026, leaves later years out."""
    names = {
        pk: (department, programme) for pk, programme, home, department in subjects if scope.covers(home)
    }
    found = (_table(kind, names, last_year) for kind in BY_LINK)
    return {"programme_tables": [table for table in found if table.rows]}


def _table(kind: Kind, names: dict[int, tuple[str, str]], last_year: str) -> ProgrammeTable:
    found = results.of_subjects(kind, results.closed(kind).filter(pk__in=names))
    shown = sorted({one.year for one in found if not last_year or one.year <= last_year})[-YEARS_SHOWN:]
    surveys: defaultdict[tuple[str, str], defaultdict[str, list[SurveyResult]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for one in found:
        if one.year in shown:
            surveys[names[one.pk]][one.year].append(one)
    rows = [
        ProgrammeRow(programme, department, [_together(by_year[year]) for year in shown])
        for (department, programme), by_year in sorted(surveys.items())
    ]
    return ProgrammeTable(kind, shown, rows)


def _together(surveys: list[SurveyResult]) -> YearScore | None:
    """The mean of the scores that are shown, each weighted by its forms. So it says nothing that they do not."""
    if not (scored := [one for one in surveys if one.score is not None]):
        return YearScore(None, sum(one.forms for one in surveys), surveys[-1].pk) if surveys else None
    forms = sum(one.forms for one in scored)
    points = sum(Fraction(one.score or 0) * one.forms for one in scored)
    return YearScore(round_half_up(Fraction(points, forms)), forms, scored[-1].pk)

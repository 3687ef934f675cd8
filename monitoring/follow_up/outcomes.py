"""A plan's figures before and after, from the publications that the viewer may see."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import Avg, Sum
from django.utils.translation import gettext as _

from accounts.access import Can, scope_of
from accounts.models import Person
from campus.models import Term
from evaluation.models import OBSERVERS, Party
from evaluation.questions import in_language
from monitoring.follow_up import dimensions, result_findings
from monitoring.models import Plan
from scoring import results, visibility
from scoring.formulas.rules import WEIGHTED_PARTIES
from scoring.models import ResultSet, TeacherResult

TERMS_AFTER = 2


class Column(NamedTuple):
    publication: ResultSet
    figures: dict[str, Any]
    result: TeacherResult | None = None


class Row(NamedTuple):
    label: str
    figures: list[Any]

    @property
    def places(self) -> int:
        return 0 if isinstance(self.figures[0], int) else 2

    @property
    def change(self) -> Any:
        first, *_between, last = self.figures if len(self.figures) > 1 else [None, None]
        return None if first is None or last is None else last - first


def context(plan: Plan, viewer: Person) -> dict[str, Any]:
    """For `monitoring/follow_up/outcome.html`: the plan's term, and the next ones in which there are results."""
    columns = list(islice(_columns(plan, viewer), 1 + TERMS_AFTER))
    if not columns or columns[0].publication.term_id != plan.term_id:
        return {}
    labels = dict.fromkeys(
        label for column in columns for label, value in column.figures.items() if value is not None
    )
    rows = [Row(label, [column.figures.get(label) for column in columns]) for label in labels]
    before, after = columns[0].result, columns[-1].result
    found: dict[str, Any] = {"publications": [column.publication for column in columns], "rows": rows}
    if (
        before
        and after
        and before != after
        and None not in (before.total, after.total, before.margin, after.margin)
    ):
        noise = result_findings.noise(before, after)
        found |= {"noise": noise, "is_clear": abs(after.total - before.total) > noise}
    return found


def _columns(plan: Plan, viewer: Person) -> Iterator[Column]:
    for term in Term.objects.filter(starts_on__gte=plan.term.starts_on, result_sets__number=1):
        publication = results.publications_of(term).select_related("term")[0]
        if column := (_of_teacher if plan.teacher_id else _of_department)(plan, viewer, publication):
            yield column


def _of_teacher(plan: Plan, viewer: Person, publication: ResultSet) -> Column | None:
    result = visibility.teachers(viewer, publication).filter(teacher=plan.teacher_id).defer("working").first()
    if result is None:
        return None
    classes = publication.classes.filter(teacher=plan.teacher_id).values_list("evidence", flat=True)
    by_dimension = dimensions.scores(source for evidence in classes for source in evidence)
    figures = {
        _("Total"): result.total,
        **{str(Party(party).label): getattr(result, party) for party in WEIGHTED_PARTIES},
        **{
            _("Students on “%(dimension)s”") % {"dimension": in_language(*name)}: score
            for name, score in by_dimension.items()
        },
        _("Pass rate"): result.pass_rate,
    }
    return Column(publication, figures, result)


def _of_department(plan: Plan, viewer: Person, publication: ResultSet) -> Column | None:
    if not scope_of(viewer, Can.SEE_RESULTS).covers(plan.department_id):
        return None
    teachers = visibility.teachers(viewer, publication)
    teachers = teachers.filter(department=plan.department_id) if plan.department_id else teachers
    classes = publication.classes.filter(teacher__in=teachers.values("teacher"))
    ballots, asked = classes.aggregate(Sum("ballots"), Sum("enrolled")).values()
    figures = {
        _("Mean total"): teachers.aggregate(mean=Avg("total"))["mean"],
        _("Response, in per cent"): 100 * ballots / asked if asked else None,
        **{
            _("Teachers with a score from “%(party)s”") % {"party": party.label}: teachers.exclude(
                **{party: None}
            ).count()
            for party in OBSERVERS
        },
    }
    return Column(publication, figures)

"""Objective figures about a class, which a model may take beside its students' ratings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from campus import measures
from campus.models import Assignment, Term
from campus.sections import teaching
from evaluation.rounds.progress import response_rate
from nnmodel.datasets.profiles import Profile
from scoring.models import MarkStatus, ResultSet

# An indicator's key cannot hold a bracket, so these never clash with one.
RESPONSE, PASSED, ATTENDED = "response(%)", "passed(%)", "attended(%)"
SIZE, COURSE_TYPE = "size(students)", "type(course)"
MEASURE = "[{}]"
LABELS = {
    RESPONSE: _("Response rate"),
    PASSED: _("Pass rate"),
    ATTENDED: _("Attendance at lessons, or else at the exam"),
    SIZE: _("Class size"),
    COURSE_TYPE: _("Course type"),
    **{MEASURE.format(name): label for name, label in measures.USUAL.items()},
}
CATEGORIES = (COURSE_TYPE,)
DUE_AT_EXAM = (MarkStatus.PASSED, MarkStatus.FAILED, MarkStatus.ABSENT, MarkStatus.CHEATED)


def add_to(profiles: Sequence[Profile], terms: Sequence[Term]) -> list[Profile]:
    """The profiles with their figures. Those from marks are blank until the term has been scored."""
    sizes: dict[int, int] = {}
    statuses: dict[int, Counter[str]] = {}
    platform: dict[int, dict[str, Decimal]] = {}
    for term in terms:
        platform |= measures.by_section(measures.of_term(term))
        sizes |= teaching.class_sizes(term)
        statuses |= _mark_statuses(term)
    rows = Assignment.objects.filter(section__term__in=terms).values_list(
        "pk", "section", "section__course_type"
    )
    sections = {assignment: (section, course_type) for assignment, section, course_type in rows}
    in_use = (platform.get(sections[profile.assignment_id][0], ()) for profile in profiles)
    names = measures.in_order(set().union(*in_use) - {measures.ATTENDANCE})

    def with_figures(profile: Profile) -> Profile:
        section, course_type = sections[profile.assignment_id]
        size, marks = sizes.get(section), statuses.get(section, Counter())
        due = sum(marks[status] for status in DUE_AT_EXAM)
        measured = {name: float(value) for name, value in platform.get(section, {}).items()}
        at_exam = 100 - 100 * marks[MarkStatus.ABSENT] / due if due else None
        figures = {
            RESPONSE: response_rate(profile.ballots, size * len(profile.boxes)) if size else None,
            PASSED: 100 * marks[MarkStatus.PASSED] / due if due else None,
            ATTENDED: measured.get(measures.ATTENDANCE, at_exam),
            SIZE: size,
            COURSE_TYPE: course_type,
            **{MEASURE.format(name): measured.get(name) for name in names},
        }
        return replace(profile, figures=figures)

    return list(map(with_figures, profiles))


def latest_results(term: Term) -> ResultSet | None:
    return term.result_sets.only("fingerprint", "term").order_by("created_at", "pk").last()


def student_scores(term: Term) -> dict[int, Decimal | None]:
    """By assignment id, what the formula made of the students' ratings when the term was last scored."""
    results = latest_results(term)
    return dict(results.classes.values_list("assignment", "score")) if results else {}


def _mark_statuses(term: Term) -> dict[int, Counter[str]]:
    results = latest_results(term)
    sheets = results.mark_sheets.values_list("section", "rows") if results else ()
    return {section: Counter(row.status for row in rows) for section, rows in sheets}

"""How a student's total was computed, for `scoring/marks/student_breakdown.html`."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext as _

from campus.marks.words import STATUS_WORDS
from campus.models import Mark
from common.rounding import plain
from scoring.formulas.rules import Rules
from scoring.formulas.students import StudentScore, student_score
from scoring.models import MarkStatus


class StudentBreakdown(NamedTuple):
    total: Decimal | None
    status: MarkStatus
    steps: list[str]


def explain(mark: Mark, rules: Rules) -> StudentBreakdown:
    score = student_score(mark.coursework, mark.exam, mark.total, rules)
    return StudentBreakdown(score.total, MarkStatus(score.status), list(_steps(mark, score, rules)))


def _steps(mark: Mark, score: StudentScore, rules: Rules) -> Iterator[str]:
    status = MarkStatus(score.status)
    if score.total is None:
        if status == MarkStatus.MISSING:
            yield _("A total needs both a coursework mark and an exam mark, and one of them is missing.")
        else:
            yield _("The register says “%(status)s”, so there is no total.") % {"status": status.label}
        return
    yield from _total_steps(mark, score, rules)
    marks = {"total": score.total, "passing": rules.marks.pass_mark, "excellent": rules.marks.excellent_mark}
    if score.is_excellent:
        yield _("%(total)s is a pass, and reaches the excellent mark of %(excellent)s.") % marks
    elif status == MarkStatus.PASSED:
        yield _("%(total)s reaches the pass mark of %(passing)s.") % marks
    elif status == MarkStatus.FAILED:
        yield _("%(total)s is below the pass mark of %(passing)s.") % marks
    else:
        yield _("With “%(status)s” in the register, no total is a pass.") % {"status": status.label}


def _total_steps(mark: Mark, score: StudentScore, rules: Rules) -> Iterator[str]:
    counts_as = _("“%(word)s” counts as %(value)s.")
    if score.parts is None or score.unrounded is None:
        yield _("The registrar gave the total, %(total)s, and it stands as given.") % {"total": mark.total}
        if mark.total in rules.words:
            yield counts_as % {"word": mark.total, "value": score.total}
        return
    coursework, exam = map(plain, score.parts)
    if mark.coursework in rules.words or mark.coursework in STATUS_WORDS:
        yield counts_as % {"word": mark.coursework, "value": coursework}
    if score.status in (MarkStatus.ABSENT, MarkStatus.CHEATED):
        status = MarkStatus(score.status)
        yield _("The register says “%(status)s”, so the exam counts as 0.") % {"status": status.label}
    elif mark.exam in rules.words:
        yield counts_as % {"word": mark.exam, "value": exam}
    yield _("Coursework and exam, each times its weight: %(sum)s") % {
        "sum": f"{rules.marks.coursework_weight} × {coursework} + {rules.marks.exam_weight} × {exam}"
        f" = {plain(score.unrounded)}"
    }
    if score.total != score.unrounded:
        yield _("Rounded, with a half going up, that is %(total)s.") % {"total": score.total}

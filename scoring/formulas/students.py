"""A student's total (formula 28)."""

from decimal import Decimal
from typing import NamedTuple

from campus.marks.words import STATUS_WORDS
from common.rounding import round_half_up
from scoring.formulas.rules import Rules


class StudentScore(NamedTuple):
    total: Decimal | None
    status: str
    is_excellent: bool = False
    # The numbers that went into the formula, and what came out; None if the total was given or there is none.
    parts: tuple[Decimal, Decimal] | None = None
    unrounded: Decimal | None = None


def student_score(coursework: str, exam: str, given_total: str, rules: Rules) -> StudentScore:
    """A mark's total and status. Each cell is empty, a decimal or a word, as `campus.models.Mark` keeps them."""
    status = STATUS_WORDS.get(exam) or STATUS_WORDS.get(given_total or exam or coursework)
    if status in ("absent", "cheated"):
        return _weighted(_value(coursework, rules), Decimal(0), rules, status)
    if status:
        return StudentScore(None, status)
    if given_total:
        total = _value(given_total, rules)
        return StudentScore(total, *_pass_status(total, rules))
    if coursework and exam:
        return _weighted(_value(coursework, rules), _value(exam, rules), rules)
    return StudentScore(None, "missing")


def _value(cell: str, rules: Rules) -> Decimal:
    if cell in rules.words:
        return rules.words[cell]
    return Decimal(0 if cell in STATUS_WORDS or not cell else cell)


def _weighted(coursework: Decimal, exam: Decimal, rules: Rules, status: str = "") -> StudentScore:
    unrounded = rules.marks.coursework_weight * coursework + rules.marks.exam_weight * exam
    total = round_half_up(unrounded, rules.marks.decimals)
    outcome = (status, False) if status else _pass_status(total, rules)
    return StudentScore(total, *outcome, (coursework, exam), unrounded)


def _pass_status(total: Decimal, rules: Rules) -> tuple[str, bool]:
    if total < rules.marks.pass_mark:
        return "failed", False
    return "passed", total >= rules.marks.excellent_mark

"""A student's total (formula 28)."""

from decimal import Decimal
from typing import NamedTuple

from campus.mark_words import STATUS_WORDS
from common.rounding import round_half_up
from scoring.formulas.rules import Rules


class StudentScore(NamedTuple):
    total: Decimal | None
    status: str
    is_excellent: bool = False
    # The numbers that went into the formula; None if the total was given or there is none.
    parts: tuple[Decimal, Decimal] | None = None


def student_score(coursework: str, exam: str, given_total: str, rules: Rules) -> StudentScore:
    """Each cell is empty, a decimal or a word, as `campus.models.Mark` keeps them."""
    status = STATUS_WORDS.get(exam) or STATUS_WORDS.get(given_total or exam or coursework)
    parts = None
    if status in ("absent", "cheated"):
        parts = (_value(coursework, rules), Decimal(0))
        return StudentScore(_weighted(parts, rules), status, parts=parts)
    if status:
        return StudentScore(None, status)
    if given_total:
        total = _value(given_total, rules)
    elif coursework and exam:
        parts = (_value(coursework, rules), _value(exam, rules))
        total = _weighted(parts, rules)
    else:
        return StudentScore(None, "missing")
    if total < rules.marks.pass_mark:
        return StudentScore(total, "failed", parts=parts)
    return StudentScore(total, "passed", total >= rules.marks.excellent_mark, parts)


def _value(cell: str, rules: Rules) -> Decimal:
    if cell in rules.words:
        return rules.words[cell]
    return Decimal(0 if cell in STATUS_WORDS or not cell else cell)


def _weighted(parts: tuple[Decimal, Decimal], rules: Rules) -> Decimal:
    marks = rules.marks
    return round_half_up(marks.coursework_weight * parts[0] + marks.exam_weight * parts[1], marks.decimals)

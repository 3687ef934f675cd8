"""A teacher's evaluation (formula 30), total (formula 29), band and rank."""

from bisect import bisect_right
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, TypeVar

from common.rounding import round_half_up
from scoring.formulas.ballots import Tally
from scoring.formulas.rules import Rules

Key = TypeVar("Key", bound=Hashable)
LOWEST_BAND = "fail"


class MarkCounts(NamedTuple):
    marked: int = 0
    passed: int = 0
    excellent: int = 0


@dataclass(frozen=True)
class TeacherScore:
    """The result and every step on the way to it."""

    party_scores: dict[str, Fraction]
    weights: dict[str, Decimal]  # Of the parties present.
    evaluation: Fraction | None
    pass_rate: Fraction | None
    excellent_rate: Fraction | None
    uncapped_adjustment: Fraction
    adjustment: Fraction
    total: Decimal | None
    band: str


def teacher_score(tallies: Mapping[str, Tally], marks: MarkCounts, rules: Rules) -> TeacherScore:
    scores = {party: tally.mean for party, tally in tallies.items() if tally.count}
    weights = {party: weight for party, weight in rules.weights.items() if party in scores}
    present = sum(weights.values())
    evaluation = None
    if present and 100 * present >= rules.evaluation.least_weight * sum(rules.weights.values()):
        evaluation = sum(Fraction(weight) * scores[party] for party, weight in weights.items()) / Fraction(
            present
        )

    pass_rate = excellent_rate = None
    uncapped, by = Fraction(0), rules.adjustment
    if marks.marked:
        pass_rate = Fraction(100 * marks.passed, marks.marked)
        excellent_rate = Fraction(100 * marks.excellent, marks.marked)
        uncapped += Fraction(by.pass_points) * (pass_rate - Fraction(by.pass_target))
        uncapped += Fraction(by.excellent_points) * (excellent_rate - Fraction(by.excellent_target))
    adjustment = _within(uncapped, -by.cap, by.cap)

    total = None if evaluation is None else round_half_up(_within(evaluation + adjustment, 0, 100))
    band = (
        "" if total is None else next((b for b, least in rules.bands.items() if total >= least), LOWEST_BAND)
    )
    return TeacherScore(
        scores, weights, evaluation, pass_rate, excellent_rate, uncapped, adjustment, total, band
    )


def ranks(totals: Mapping[Key, Decimal]) -> dict[Key, int]:
    """Equal totals share a rank: 1, 2, 2, 4."""
    ascending = sorted(totals.values())
    return {key: len(ascending) - bisect_right(ascending, total) + 1 for key, total in totals.items()}


def _within(value: Fraction, low: Decimal | int, high: Decimal | int) -> Fraction:
    return max(Fraction(low), min(Fraction(high), value))

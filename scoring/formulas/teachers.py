"""A teacher's evaluation (formula 30) and total (formula 29)."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from msgspec import Struct

from common.rounding import round_half_up
from scoring.formulas.ballots import Tally
from scoring.formulas.rules import BANDS, Rules


class MarkCounts(Struct, frozen=True):
    """How many students have a total, a pass and an excellent mark. Results store it."""

    marked: int = 0
    passed: int = 0
    excellent: int = 0


@dataclass(frozen=True)
class TeacherScore:
    """The result and every step on the way to it."""

    party_scores: dict[str, Fraction]
    held: Decimal  # The weight of the parties present, before any is handed on.
    weights: dict[str, Decimal]  # As used, for the parties present.
    handed_to: str  # The party that took the missing parties' weight, if one did.
    evaluation: Fraction | None
    pass_rate: Fraction | None
    excellent_rate: Fraction | None
    uncapped_adjustment: Fraction
    adjustment: Fraction
    unrounded: Fraction | None  # Before it is kept within 0 to 100.
    total: Decimal | None
    band: str  # From the total alone.


def teacher_score(tallies: Mapping[str, Tally], marks: MarkCounts, rules: Rules) -> TeacherScore:
    scores = {party: tally.mean for party, tally in tallies.items() if tally.count}
    held, weights, handed_to = _weights(scores, rules)
    evaluation = None
    if held and 100 * held >= rules.evaluation.least_weight * sum(rules.weights.values()):
        weighted = sum(_exact(weight) * scores[party] for party, weight in weights.items())
        evaluation = weighted / _exact(sum(weights.values()))

    pass_rate = excellent_rate = None
    uncapped, by = Fraction(0), rules.adjustment
    if marks.marked:
        pass_rate = Fraction(100 * marks.passed, marks.marked)
        excellent_rate = Fraction(100 * marks.excellent, marks.marked)
        uncapped = _exact(by.pass_points) * (pass_rate - _exact(by.pass_target))
        uncapped += _exact(by.excellent_points) * (excellent_rate - _exact(by.excellent_target))
    adjustment = max(_exact(-by.cap), min(_exact(by.cap), uncapped))

    unrounded, total, band = None, None, ""
    if evaluation is not None:
        unrounded = evaluation + adjustment
        total = max(Decimal("0.00"), min(Decimal("100.00"), round_half_up(unrounded)))
        band = next((name for name, least in rules.bands.items() if total >= least), BANDS[-1])
    steps = (evaluation, pass_rate, excellent_rate, uncapped, adjustment, unrounded)
    return TeacherScore(scores, held, weights, handed_to, *steps, total, band)


def _weights(present: Collection[str], rules: Rules) -> tuple[Decimal, dict[str, Decimal], str]:
    """The weight held, the weights as used, and who took the missing weight. If they are missing too, it is spread."""
    weights = {party: weight for party, weight in rules.weights.items() if party in present}
    held = sum(weights.values(), Decimal(0))
    missing, heir = sum(rules.weights.values()) - held, rules.evaluation.missing_to
    if missing and heir in weights:
        return held, {**weights, heir: weights[heir] + missing}, heir
    return held, weights, ""


@lru_cache(maxsize=1024)
def _exact(parameter: Decimal) -> Fraction:
    return Fraction(parameter)

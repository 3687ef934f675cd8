"""The steps behind each figure, as results store them. Publications keep this JSON for good: only add to it."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from common.rounding import plain, round_half_up
from evaluation.released import Batch
from scoring.evidence import Source
from scoring.formulas.ballots import Tally
from scoring.formulas.teachers import MarkCounts, TeacherScore

# Enough for a calculator to reach the same two decimals.
PLACES = 4


def of_teacher(score: TeacherScore, tallies: Mapping[str, Tally], marks: MarkCounts) -> dict[str, Any]:
    return {
        "parties": {
            party: {
                "count": tally.count,
                "sum": _shown(tally.total),
                "score": _shown(score.party_scores[party]),
            }
            for party, tally in tallies.items()
        },
        "weights": {party: plain(weight) for party, weight in score.weights.items()},
        "evaluation": _shown(score.evaluation),
        "marks": marks._asdict(),
        "pass_rate": _shown(score.pass_rate),
        "excellent_rate": _shown(score.excellent_rate),
        "uncapped_adjustment": _shown(score.uncapped_adjustment),
        "adjustment": _shown(score.adjustment),
    }


def of_source(source: Source) -> dict[str, Any]:
    return {**of_batch(source.batch), "count": source.tally.count, "sum": _shown(source.tally.total)}


def of_batch(batch: Batch) -> dict[str, Any]:
    """A box's or a rating's sums. Never a single anonymous ballot."""
    sums, counts = batch.question_sums()
    return {
        "id": batch.id,
        "is_box": batch.is_box,
        "revision": batch.revision,
        "party": batch.party,
        "questionnaire": str(batch.questionnaire.pk),
        "question_sums": sums,
        "question_counts": counts,
    }


def _shown(value: Fraction | None) -> str | None:
    return None if value is None else plain(round_half_up(value, PLACES))

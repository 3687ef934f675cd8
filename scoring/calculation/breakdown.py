"""The steps behind each figure, as results store them. Publications keep this JSON for good: only add to it."""

from fractions import Fraction
from typing import Any

from django.utils import timezone

from common.rounding import plain, round_half_up
from evaluation.ballots.released import Batch
from evaluation.questionnaires import levels
from scoring.calculation.evidence import Counted, LeftOut
from scoring.calculation.teacher_scores import ScoredTeacher
from scoring.formulas.rules import Rules
from scoring.formulas.teachers import TeacherScore
from scoring.models import Decision

PLACES = (4, 6, 8)


def places_needed(score: TeacherScore, rules: Rules) -> int | None:
    """The decimals to which steps must be shown for a calculator to reach the same total. None: fractions."""
    if score.unrounded is None:
        return PLACES[0]
    from_a_half = abs(float(score.unrounded) * 100 % 1 - 0.5) / 100
    roundings = 2 + float(rules.adjustment.pass_points + rules.adjustment.excellent_points)
    return next((places for places in PLACES if from_a_half > roundings / 10**places), None)


def of_teacher(scored: ScoredTeacher, places: int | None) -> dict[str, Any]:
    score, standing = scored.score, scored.standing
    steps = ("evaluation", "pass_rate", "excellent_rate", "uncapped_adjustment", "adjustment", "unrounded")
    return {
        "override": scored.target,
        "parties": {
            party: {
                "count": tally.count,
                "sum": _shown(tally.total, places),
                "score": _shown(score.party_scores[party], places),
            }
            for party, tally in scored.tallies.items()
        },
        "held": plain(score.held),
        "weights": {party: plain(weight) for party, weight in score.weights.items()},
        "handed_to": score.handed_to,
        "marks": scored.marks._asdict(),
        "ended": [taught.section_code for taught in scored.teacher.classes if taught.has_ended],
        **{step: _shown(getattr(score, step), places) for step in steps},
        "band": score.band,
        "is_capped": standing.is_capped,
        "quota": standing.quota and {**standing.quota._asdict(), "share": plain(standing.quota.share)},
        "decisions": [_of_decision(decision) for decision in scored.teacher.decisions],
    }


def of_source(one: Counted, batch: Batch, places: int | None) -> dict[str, Any]:
    return {
        **of_batch(batch),
        "count": one.tally.count,
        "sum": _shown(one.tally.total, places),
        "trimmed": one.trimmed,
        "round": one.round_name,
    }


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
        "question_levels": levels.counted(batch) if batch.is_box else [],
    }


def of_left_out(box: LeftOut, rules: Rules) -> dict[str, Any]:
    turnout = box.turnout
    return {
        "why": box.why,
        "round": box.round_name,
        "ballots": turnout.ballots,
        "invited": turnout.invited,
        "floor": turnout.floor(rules.boxes),
    }


def _of_decision(decision: Decision) -> dict[str, Any]:
    """The teacher reads this, so it never names an observer or the day of a visit."""
    return {
        **({"facts": decision.facts} if decision.facts else {}),
        "kind": decision.kind,
        "section": decision.section_code,
        "party": decision.party,
        "band": decision.band,
        "reason": decision.reason,
        "author": decision.author.name,
        "on": timezone.localdate(decision.created_at).isoformat(),
    }


def _shown(value: Fraction | None, places: int | None) -> str | None:
    if value is None:
        return None
    rounded = round_half_up(value, places or PLACES[-1])
    return plain(rounded) if places or rounded == value else f"({value})"

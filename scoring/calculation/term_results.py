"""From a term's evidence to its result rows. Nothing is stored here."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from campus.models import Term
from common.rounding import round_half_up
from evaluation.models import Party
from scoring.calculation import breakdown, evidence, rating_quality
from scoring.calculation.evidence import Taught
from scoring.calculation.facts import Facts
from scoring.calculation.teacher_scores import ScoredTeacher, score_teachers
from scoring.formulas import margins
from scoring.formulas.ballots import Tally, pooled
from scoring.formulas.rules import WEIGHTED_PARTIES, Rules
from scoring.formulas.shrinkage import shrink
from scoring.marks.mark_book import MarkBook

Row = dict[str, Any]


@dataclass(frozen=True)
class Calculation:
    """The fields of each TeacherResult, ClassResult and MarkSheet, and what is kept beside them."""

    teachers: list[Row]
    classes: list[Row]
    mark_sheets: list[Row]
    quality: list[Row]
    trims: dict[str, int]
    revisions: dict[int, int]  # Of the boxes that count, by id.
    rules: Rules  # With the departments' names that the rows use.


def calculate(term: Term, rules: Rules) -> Calculation:
    facts = Facts(term)
    rules = facts.named(rules)
    gathered, marks = evidence.gather(facts, rules), MarkBook(facts)
    everyone = score_teachers(gathered.teachers, marks.counts(rules), rules)
    figures, uncertainties = _class_figures(everyone), _uncertainties(everyone)
    teachers: list[Row] = []
    classes: list[Row] = []
    for scored in everyone:
        own = rules.under(scored.target)
        places = breakdown.places_needed(scored.score, own)
        teachers.append(_teacher_row(scored, places) | uncertainties.get(scored.teacher.id, {}))
        classes += _class_rows(scored, own, places, figures)
    revisions = {batch.id: batch.revision for batch in gathered.whole_batches if batch.is_box}
    return Calculation(
        teachers,
        classes,
        marks.sheets(rules),
        rating_quality.of_term(gathered),
        gathered.trims,
        revisions,
        rules,
    )


def _teacher_row(scored: ScoredTeacher, places: int | None) -> Row:
    teacher, score, standing = scored.teacher, scored.score, scored.standing
    return {
        "teacher_id": teacher.id,
        "teacher_code": teacher.code,
        "teacher_name": teacher.name,
        "title": teacher.title,
        "department_id": teacher.department,
        "department_name": teacher.department_name,
        **{party: _rounded(score.party_scores.get(party)) for party in WEIGHTED_PARTIES},
        "evaluation": _rounded(score.evaluation),
        "pass_rate": _rounded(score.pass_rate),
        "excellent_rate": _rounded(score.excellent_rate),
        "adjustment": _rounded(score.adjustment),
        "total": score.total,
        "band": standing.band,
        "rank": standing.rank,
        "department_rank": standing.department_rank,
        "quota_outcome": standing.quota.outcome if standing.quota else "",
        "working": breakdown.of_teacher(scored, places),
    }


def _uncertainties(everyone: list[ScoredTeacher]) -> dict[int, Row]:
    """By teacher id."""
    variances = margins.form_variances([scored.tallies for scored in everyone])
    with_total = [scored for scored in everyone if scored.score.total is not None and variances]
    widths = [margins.margin(scored.tallies, scored.score.weights, variances) for scored in with_total]
    ranges = margins.rank_ranges([float(scored.score.total or 0) for scored in with_total], widths)
    return {
        scored.teacher.id: {"margin": _rounded(width), "best_rank": best, "worst_rank": worst}
        for scored, width, (best, worst) in zip(with_total, widths, ranges, strict=True)
    }


def _class_rows(
    scored: ScoredTeacher, rules: Rules, places: int | None, figures: dict[int, Row]
) -> Iterator[Row]:
    for taught in scored.teacher.classes:
        boxes = [one.turnout for one in taught.counted if one.turnout]
        turnouts = boxes or [box.turnout for box in taught.left_out]
        yield {
            "assignment_id": taught.id,
            "teacher_id": scored.teacher.id,
            "teacher_code": scored.teacher.code,
            "section_code": taught.section_code,
            "course_name": taught.course_name,
            "enrolled": sum(turnout.invited for turnout in turnouts) if turnouts else taught.enrolled,
            "ballots": sum(turnout.ballots for turnout in turnouts),
            "evidence": [
                breakdown.of_source(*one, places) for one in zip(taught.counted, taught.batches, strict=True)
            ],
            "left_out": [breakdown.of_left_out(box, rules) for box in taught.left_out],
            **figures.get(taught.id, {}),
        }


def _class_figures(everyone: list[ScoredTeacher]) -> dict[int, Row]:
    """The students' score of each class that has one, by assignment id."""
    counted = {
        taught.id: tally for v in everyone for taught in v.teacher.classes if (tally := _students(taught))
    }
    return {
        assignment: {
            "score": _rounded(tally.mean),
            "steadied": _rounded(shrunk.score),
            "low": _rounded(shrunk.low),
            "high": _rounded(shrunk.high),
        }
        for (assignment, tally), shrunk in zip(counted.items(), shrink(list(counted.values())), strict=True)
    }


def _students(taught: Taught) -> Tally | None:
    tallies = [one.tally for one in taught.counted if one.party == Party.STUDENT]
    return pooled(tallies) if tallies else None


def _rounded(value: Fraction | float | None) -> Decimal | None:
    return None if value is None else round_half_up(value)

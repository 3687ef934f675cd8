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
from scoring.calculation.teacher_scores import Verdict, judge
from scoring.formulas import margins
from scoring.formulas.ballots import Tally, pooled
from scoring.formulas.rules import WEIGHTED_PARTIES, Rules
from scoring.formulas.shrinkage import steady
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
    verdicts = judge(gathered.cases, marks.counts(rules), rules)
    figures, uncertainties = _class_figures(verdicts), _uncertainties(verdicts)
    teachers: list[Row] = []
    classes: list[Row] = []
    for verdict in verdicts:
        own = rules.under(verdict.target)
        places = breakdown.places_needed(verdict.score, own)
        teachers.append(_teacher_row(verdict, places) | uncertainties.get(verdict.case.teacher, {}))
        classes += _class_rows(verdict, own, places, figures)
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


def _teacher_row(verdict: Verdict, places: int | None) -> Row:
    case, score, standing = verdict.case, verdict.score, verdict.standing
    return {
        "teacher_id": case.teacher,
        "teacher_code": case.code,
        "teacher_name": case.name,
        "title": case.title,
        "department_id": case.department,
        "department_name": case.department_name,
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
        "working": breakdown.of_teacher(verdict, places),
    }


def _uncertainties(verdicts: list[Verdict]) -> dict[int, Row]:
    """By teacher id."""
    variances = margins.form_variances([verdict.tallies for verdict in verdicts])
    scored = [verdict for verdict in verdicts if verdict.score.total is not None and variances]
    widths = [margins.margin(verdict.tallies, verdict.score.weights, variances) for verdict in scored]
    ranges = margins.rank_ranges([float(verdict.score.total or 0) for verdict in scored], widths)
    return {
        verdict.case.teacher: {"margin": _rounded(width), "best_rank": best, "worst_rank": worst}
        for verdict, width, (best, worst) in zip(scored, widths, ranges, strict=True)
    }


def _class_rows(verdict: Verdict, rules: Rules, places: int | None, figures: dict[int, Row]) -> Iterator[Row]:
    for taught in verdict.case.classes:
        counted = [source.turnout for source in taught.sources if source.turnout]
        turnouts = counted or [box.turnout for box in taught.left_out]
        yield {
            "assignment_id": taught.id,
            "teacher_id": verdict.case.teacher,
            "teacher_code": verdict.case.code,
            "section_code": taught.section_code,
            "course_name": taught.course_name,
            "enrolled": sum(turnout.invited for turnout in turnouts) if turnouts else taught.enrolled,
            "ballots": sum(turnout.ballots for turnout in turnouts),
            "evidence": [
                breakdown.of_source(*one, places) for one in zip(taught.sources, taught.batches, strict=True)
            ],
            "left_out": [breakdown.of_left_out(box, rules) for box in taught.left_out],
            **figures.get(taught.id, {}),
        }


def _class_figures(verdicts: list[Verdict]) -> dict[int, Row]:
    """The students' score of each class that has one, by assignment id."""
    counted = {
        taught.id: tally for v in verdicts for taught in v.case.classes if (tally := _students(taught))
    }
    return {
        assignment: {
            "score": _rounded(tally.mean),
            "steadied": _rounded(steadied.score),
            "low": _rounded(steadied.low),
            "high": _rounded(steadied.high),
        }
        for (assignment, tally), steadied in zip(counted.items(), steady(list(counted.values())), strict=True)
    }


def _students(taught: Taught) -> Tally | None:
    tallies = [source.tally for source in taught.sources if source.party == Party.STUDENT]
    return pooled(tallies) if tallies else None


def _rounded(value: Fraction | float | None) -> Decimal | None:
    return None if value is None else round_half_up(value)

"""Applying a rule set to every teacher's case. Drafts, publications and the preview all come through here."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from scoring.calculation import evidence
from scoring.calculation.evidence import Case
from scoring.formulas.ballots import Tally
from scoring.formulas.rules import Rules, Target
from scoring.formulas.standings import TOP, Entry, Standing, standings
from scoring.formulas.teachers import MarkCounts, TeacherScore, teacher_score
from scoring.models import Decision


class Verdict(NamedTuple):
    case: Case
    target: Target | None
    tallies: dict[str, Tally]
    marks: MarkCounts
    score: TeacherScore
    standing: Standing


def judge(cases: Sequence[Case], section_marks: Mapping[int, MarkCounts], rules: Rules) -> list[Verdict]:
    scored, entries = [], []
    for case in cases:
        target = rules.target_for(case.department_name, case.course_type)
        own = rules.under(target)
        tallies = evidence.by_party(
            source
            for taught in case.classes
            for source in taught.sources
            if not (source.turnout and source.turnout.why_withheld(own.boxes))
        )
        marked = [
            section_marks[c.section] for c in case.classes if c.section in section_marks and not c.has_ended
        ]
        marks = MarkCounts(*map(sum, zip(*marked, strict=True)))
        score = teacher_score(tallies, marks, own)
        scored.append((case, target, tallies, marks, score))
        entries.append(_entry(case, score, own))
    quotas = {case.department: rules.resolved(case.department_name).quota.share for case in cases}
    return [Verdict(*one, standing) for one, standing in zip(scored, standings(entries, quotas), strict=True)]


def _entry(case: Case, score: TeacherScore, rules: Rules) -> Entry:
    # A decision on a tie settles only the total that it was made for.
    bands = {one.kind: one.band for one in case.decisions if one.tied_total in (None, score.total)}
    return Entry(
        case.department,
        score.total,
        score.band or bands.get(Decision.Kind.COMMITTEE, ""),
        rules.incident.highest_band if Decision.Kind.INCIDENT in bands else TOP,
        bands.get(Decision.Kind.TIE, ""),
    )

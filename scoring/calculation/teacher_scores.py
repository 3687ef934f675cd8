"""Applying a rule set to every teacher's term. Drafts, publications and the preview all come through here."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import astuple

from scoring.calculation import evidence
from scoring.calculation.evidence import TeacherTerm
from scoring.formulas.ballots import Tally
from scoring.formulas.rules import Rules, Target
from scoring.formulas.standings import TOP, Entry, Standing, standings
from scoring.formulas.teachers import MarkCounts, TeacherScore, teacher_score
from scoring.models import Decision


class ScoredTeacher(NamedTuple):
    teacher: TeacherTerm
    target: Target | None
    tallies: dict[str, Tally]
    marks: MarkCounts
    score: TeacherScore
    standing: Standing


def score_teachers(
    teachers: Sequence[TeacherTerm], section_marks: Mapping[int, MarkCounts], rules: Rules
) -> list[ScoredTeacher]:
    scored, entries = [], []
    for teacher in teachers:
        target = rules.target_for(teacher.department_name, teacher.course_type)
        own = rules.under(target)
        tallies = evidence.by_party(
            one
            for taught in teacher.classes
            for one in taught.counted
            if not (one.turnout and one.turnout.why_withheld(own.boxes))
        )
        sections = (taught.section for taught in teacher.classes if not taught.has_ended)
        marked = [section_marks[section] for section in sections if section in section_marks]
        marks = MarkCounts(*map(sum, zip(*map(astuple, marked), strict=True)))
        score = teacher_score(tallies, marks, own)
        scored.append((teacher, target, tallies, marks, score))
        entries.append(_entry(teacher, score, own))
    quotas = {teacher.department: rules.resolved(teacher.department_name).quota.share for teacher in teachers}
    placed = zip(scored, standings(entries, quotas), strict=True)
    return [ScoredTeacher(*one, standing) for one, standing in placed]


def _entry(teacher: TeacherTerm, score: TeacherScore, rules: Rules) -> Entry:
    # A decision on a tie settles only the total that it was made for.
    bands = {one.kind: one.band for one in teacher.decisions if one.tied_total in (None, score.total)}
    return Entry(
        teacher.department,
        score.total,
        score.band or bands.get(Decision.Kind.COMMITTEE, ""),
        rules.incident.highest_band if Decision.Kind.INCIDENT in bands else TOP,
        bands.get(Decision.Kind.TIE, ""),
    )

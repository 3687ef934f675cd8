"""From a term's evidence to its result rows. Nothing is stored here."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from accounts.models import Department
from campus import teaching
from campus.models import Assignment, Term
from common.rounding import round_half_up
from evaluation.models import Party
from scoring import evidence, working
from scoring.evidence import SectionMarks, Source
from scoring.formulas.rules import WEIGHTED_PARTIES, Rules
from scoring.formulas.steadying import steady
from scoring.formulas.teachers import MarkCounts, ranks, teacher_score

Row = dict[str, Any]


@dataclass(frozen=True)
class Calculation:
    """The fields of each TeacherResult, ClassResult and MarkSheet."""

    teachers: list[Row]
    classes: list[Row]
    mark_sheets: list[Row]

    def fingerprint(self, rules_version: int) -> str:
        content = json.dumps(
            [rules_version, self.teachers, self.classes, self.mark_sheets], default=str, check_circular=False
        )
        return hashlib.sha256(content.encode()).hexdigest()


class Taught(NamedTuple):
    """A teaching assignment, with the names that results copy."""

    id: int
    section: int
    section_code: str
    course_name: str
    teacher: int
    teacher_code: str
    teacher_name: str
    title: str
    ended_at: object


def calculate(term: Term, rules: Rules) -> Calculation:
    sources = evidence.sources_by_assignment(term)
    marks = evidence.marks_by_section(term, rules)
    columns = (
        "section",
        "section__code",
        "section__course__name",
        "teacher",
        "teacher__code",
        "teacher__name",
    )
    rows = Assignment.objects.filter(section__term=term).values_list(
        "pk", *columns, "teacher__title", "ended_at"
    )
    # An assignment that has ended keeps its ratings; without any it was only a slip in the roster.
    assignments = [
        taught for taught in map(Taught._make, rows) if not taught.ended_at or taught.id in sources
    ]
    assignments.sort(key=lambda taught: (taught.section_code, taught.teacher_code))

    section_codes = dict(term.sections.values_list("pk", "code"))
    mark_sheets = [
        {"section_id": section, "section_code": section_codes[section], "rows": marks[section].rows}
        for section in sorted(marks)
    ]
    teachers = list(_teacher_rows(term, assignments, sources, marks, rules))
    _add_ranks(teachers)
    return Calculation(teachers, _class_rows(term, assignments, sources), mark_sheets)


def _teacher_rows(
    term: Term,
    assignments: list[Taught],
    sources: dict[int, list[Source]],
    marks: dict[int, SectionMarks],
    rules: Rules,
) -> Iterator[Row]:
    homes = teaching.home_departments(term)
    department_names = dict(Department.objects.values_list("pk", "name"))
    by_teacher = defaultdict(list)
    for taught in assignments:
        by_teacher[taught.teacher].append(taught)
    for teacher, own in sorted(by_teacher.items()):
        tallies = evidence.by_party([source for taught in own for source in sources.get(taught.id, ())])
        marked = [
            marks[taught.section].counts for taught in own if taught.section in marks and not taught.ended_at
        ]
        counts = MarkCounts(*map(sum, zip(*marked, strict=True)))
        score = teacher_score(tallies, counts, rules)
        yield {
            "teacher_id": teacher,
            "teacher_code": own[0].teacher_code,
            "teacher_name": own[0].teacher_name,
            "title": own[0].title,
            "department_id": homes[teacher],
            "department_name": department_names[homes[teacher]],
            **{party: _rounded(score.party_scores.get(party)) for party in WEIGHTED_PARTIES},
            "evaluation": _rounded(score.evaluation),
            "pass_rate": _rounded(score.pass_rate),
            "excellent_rate": _rounded(score.excellent_rate),
            "adjustment": _rounded(score.adjustment),
            "total": score.total,
            "band": score.band,
            "working": working.of_teacher(score, tallies, counts),
        }


def _add_ranks(teachers: list[Row]) -> None:
    groups: defaultdict[tuple[str, int | None], list[Row]] = defaultdict(list)
    for row in teachers:
        if row["total"] is not None:
            groups["rank", None].append(row)
            groups["department_rank", row["department_id"]].append(row)
    for (field, _department), rows in groups.items():
        for position, rank in ranks({position: row["total"] for position, row in enumerate(rows)}).items():
            rows[position][field] = rank


def _class_rows(term: Term, assignments: list[Taught], sources: dict[int, list[Source]]) -> list[Row]:
    sizes = teaching.class_sizes(term)
    submitted = evidence.submitted_by_assignment(term)
    counted = {
        taught.id: tally
        for taught in assignments
        if (tally := evidence.by_party(sources.get(taught.id, [])).get(Party.STUDENT))
    }
    figures = {
        assignment: {
            "ballots": tally.count,
            "score": _rounded(tally.mean),
            "steadied": _rounded(steadied.score),
            "low": _rounded(steadied.low),
            "high": _rounded(steadied.high),
        }
        for (assignment, tally), steadied in zip(counted.items(), steady(list(counted.values())), strict=True)
    }
    return [
        {
            "assignment_id": taught.id,
            "teacher_id": taught.teacher,
            "teacher_code": taught.teacher_code,
            "section_code": taught.section_code,
            "course_name": taught.course_name,
            "enrolled": sizes.get(taught.section, 0),
            "ballots": submitted.get(taught.id, 0),
            "evidence": [working.of_source(source) for source in sources.get(taught.id, ())],
            **figures.get(taught.id, {}),
        }
        for taught in assignments
    ]


def _rounded(value: Fraction | float | None) -> Decimal | None:
    return None if value is None else round_half_up(value)

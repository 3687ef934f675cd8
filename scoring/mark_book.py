"""A term's marks, held so that they can be scored again quickly under other rules."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from campus.models import Mark, Term
from scoring.formulas.rules import Rules
from scoring.formulas.students import StudentScore, student_score
from scoring.formulas.teachers import MarkCounts

Cells = tuple[str, str, str]


class MarkBook:
    """Thousands of students share the same three cells, so each distinct three are scored once."""

    def __init__(self, term: Term, *, with_students: bool) -> None:
        rows = term.sections.values_list("pk", "code", "department__name", "course_type")
        self._sections = {section: details for section, *details in rows}
        columns = ["enrolment__section", "coursework", "exam", "total"]
        marks = Mark.objects.filter(enrolment__section__term=term).values_list(
            *columns, *["enrolment__student__code"] * with_students
        )
        positions: defaultdict[Cells, int] = defaultdict(count().__next__)
        self._marks: defaultdict[int, list[int]] = defaultdict(list)
        self._students: defaultdict[int, list[str]] = defaultdict(list)
        for row in marks.iterator(10_000):
            self._marks[row[0]].append(positions[row[1:4]])
            if with_students:
                self._students[row[0]].append(row[4])
        self._cells = list(positions)
        self._scored: dict[Any, list[StudentScore]] = {}

    def counts(self, rules: Rules) -> dict[int, MarkCounts]:
        """By section id."""
        found: dict[int, MarkCounts] = {}
        for sections, scores in self._by_rules(rules):
            flags = np.array([(s.total is not None, s.status == "passed", s.is_excellent) for s in scores])
            marks = [self._marks[section] for section in sections]
            starts = np.cumsum([0, *map(len, marks[:-1])])
            sums = np.add.reduceat(flags[np.concatenate(marks)], starts, dtype=np.int64)
            found.update(zip(sections, map(MarkCounts._make, sums.tolist()), strict=True))
        return found

    def sheets(self, rules: Rules) -> list[dict[str, Any]]:
        """The fields of each MarkSheet."""
        sheets = {}
        for sections, scores in self._by_rules(rules):
            shown = [(None if score.total is None else str(score.total), score.status) for score in scores]
            for section in sections:
                marks = sorted(zip(self._students[section], self._marks[section], strict=True))
                sheets[section] = {
                    "section_id": section,
                    "section_code": self._sections[section][0],
                    "rows": [(student, *shown[position]) for student, position in marks],
                }
        return [sheets[section] for section in sorted(sheets)]

    def _by_rules(self, rules: Rules) -> Iterator[tuple[list[int], list[StudentScore]]]:
        """Each group of sections under the same rules, with the score of every distinct mark under them."""
        groups = defaultdict(list)
        for section in self._marks:
            if section in self._sections:  # Else it was imported between the two queries.
                groups[rules.target_for(*self._sections[section][1:])].append(section)
        scored: dict[Any, list[StudentScore]] = {}
        for target, sections in groups.items():
            own = rules.under(target)
            key = (own.marks, *own.words.values())
            scored[key] = (
                scored.get(key) or self._scored.get(key) or [student_score(*c, own) for c in self._cells]
            )
            yield sections, scored[key]
        self._scored = scored  # Only the last rules' scores are kept: most changes leave marks alone.

"""A term's marks, held so that they can be scored again quickly under other rules."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import count, groupby, starmap
from operator import attrgetter, itemgetter

import numpy as np

from accounts.models import Person
from campus.models import Mark
from scoring.calculation.facts import Facts
from scoring.formulas.rules import Rules
from scoring.formulas.students import StudentScore, student_score
from scoring.formulas.teachers import MarkCounts
from scoring.models import MarkSheet
from scoring.structures import MarkRow


class MarkBook:
    """Thousands of students share the same three cells, so each distinct three are scored once."""

    def __init__(self, facts: Facts) -> None:
        marks = Mark.objects.filter(enrolment__section__term=facts.term).values_list(
            "enrolment__section", "enrolment__student", "coursework", "exam", "total"
        )
        positions: defaultdict[tuple[str, str, str], int] = defaultdict(count().__next__)
        # By section: each mark's position among the distinct cells, and its student's id.
        self._marks: defaultdict[int, array[int]] = defaultdict(lambda: array("q"))
        self._students: defaultdict[int, array[int]] = defaultdict(lambda: array("q"))
        for section, run in groupby(marks.iterator(10_000), itemgetter(0)):
            rows = list(run)
            self._marks[section].extend(map(positions.__getitem__, map(itemgetter(2, 3, 4), rows)))
            self._students[section].extend(map(itemgetter(1), rows))
        self._cells = list(positions)
        self._sections = facts.sections()
        self._scored: dict[Hashable, list[StudentScore]] = {}

    def counts(self, rules: Rules) -> dict[int, MarkCounts]:
        """How many marks, passes and excellent marks each section has, by its id."""
        found: dict[int, MarkCounts] = {}
        for sections, scores in self._by_rules(rules):
            flags = np.array([(s.total is not None, s.status == "passed", s.is_excellent) for s in scores])
            marks = [self._marks[section] for section in sections]
            starts = np.cumsum([0, *map(len, marks[:-1])])
            sums = np.add.reduceat(flags[np.concatenate(marks)], starts, dtype=np.int64)
            found.update(zip(sections, starmap(MarkCounts, sums.tolist()), strict=True))
        return found

    def sheets(self, rules: Rules) -> list[MarkSheet]:
        sheets, codes = {}, dict(Person.objects.values_list("pk", "code"))
        for sections, scores in self._by_rules(rules):
            totals = [score.total for score in scores]
            statuses = [score.status for score in scores]
            for section in sections:
                marks = self._marks[section]
                columns = ((codes, self._students[section]), (totals, marks), (statuses, marks))
                rows = map(MarkRow, *(map(values.__getitem__, keys) for values, keys in columns))
                sheets[section] = MarkSheet(
                    section_id=section,
                    section_code=self._sections[section][0],
                    override=rules.target_for(*self._sections[section][1:]),
                    rows=sorted(rows, key=attrgetter("student")),
                )
        return [sheets[section] for section in sorted(sheets)]

    def _by_rules(self, rules: Rules) -> Iterator[tuple[list[int], list[StudentScore]]]:
        """Each group of sections under the same rules, with the score of every distinct mark under them."""
        groups = defaultdict(list)
        for section in self._marks:
            groups[rules.target_for(*self._sections[section][1:])].append(section)
        scored: dict[Hashable, list[StudentScore]] = {}
        for target, sections in groups.items():
            own = rules.under(target)
            key = (own.marks, *own.words.values())
            if key not in scored:
                scored[key] = self._scored.get(key) or [student_score(*cells, own) for cells in self._cells]
            yield sections, scored[key]
        self._scored = scored  # Only the last rules' scores are kept: most changes leave marks alone.

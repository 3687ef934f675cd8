"""A mark register, for one section or many."""

from collections import Counter
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from campus import marks, terms
from campus.mark_words import STATUS_WORDS
from campus.models import Enrolment, Mark, Section
from common.errors import Refusal
from imports.changes import batches
from imports.fields import SECTION, STUDENT_ID, Field, Needs
from imports.kinds.mark_cells import parse_mark, weight_in, without_weight
from imports.lookup import Lookup
from imports.source import Record, Source
from imports.upload import Summary, Tally, Upload, Write

FIELDS = (
    replace(SECTION, option="section"),
    STUDENT_ID,
    Field(
        "coursework",
        ("平时成绩", "平时", "平时分"),
        gettext_lazy("The coursework mark, out of 100"),
        parse_mark,
        Needs.NOTHING,
    ),
    Field(
        "exam",
        ("期末成绩", "期末", "期末考试", "期末考试成绩", "笔试成绩", "考试成绩"),
        gettext_lazy("The exam mark, out of 100, or a word such as 良好, 缺考 or 缓考"),
        parse_mark,
        Needs.NOTHING,
    ),
    Field(
        "total",
        ("总评成绩", "总评", "总成绩"),
        gettext_lazy("The registrar's own total, which stands as given"),
        parse_mark,
        Needs.NOTHING,
    ),
)


class Cells(NamedTuple):
    coursework: str = ""
    exam: str = ""
    total: str = ""


class _Enrolled(NamedTuple):
    pk: int
    has_ended: bool
    stored: Cells | None


def prepare(upload: Upload) -> Write:
    return _Register(upload).write


class _Register:
    def __init__(self, upload: Upload) -> None:
        self.term = terms.find(upload.term)
        self.source = Source(upload, FIELDS, without_weight)
        self.faults = self.source.faults
        self.keys = [key for key in Cells._fields if key in self.source.columns]
        self._check_columns()
        self.lookup = Lookup(self.term, self.source)
        rows = Enrolment.objects.filter(section__term=self.term).values_list(
            "section", "student", "pk", "ended_at", "mark__coursework", "mark__exam", "mark__total"
        )
        self.enrolments = {
            row[:2]: _Enrolled(row[2], bool(row[3]), None if row[4] is None else Cells(*row[4:]))
            for row in rows.iterator()
        }
        self.first_rows: dict[int, tuple[int, Cells]] = {}
        self.to_store: dict[tuple[int, int], Cells] = {}  # By section and enrolment.
        self.changing_sections: set[int] = set()
        self.counts: Counter[str] = Counter()
        for row, record in self.source:
            self._read(row, record)
        self.faults.raise_if_any()

    def _check_columns(self) -> None:
        header = self.source.table.header.number
        if not self.keys or ("coursework" in self.keys) != ("exam" in self.keys):
            cause = _(
                "A column is missing. Give coursework (平时成绩) with exam (期末成绩), or total (总评), or all three."
            )
            self.faults.add(header, None, cause)
            self.faults.raise_if_any()
        weights = {key: weight_in(self.source.columns[key].header) for key in self.keys}
        for key, weight in weights.items():
            if weight and weight < 100 and 0 < self._highest(key) <= weight:
                cause = _(
                    "No mark here is above %(weight)s, so the column may be already weighted. Give marks out of 100. "
                    "If they are, take the weight out of the header."
                )
                self.faults.add(header, key, cause % {"weight": weight})
        if any(weights.values()):
            self.source.notes.append(
                _("The weights in the headers are not used: the scoring rules set them.")
            )

    def _highest(self, key: str) -> Decimal:
        return max(
            (Decimal(cell) for cell in self.source.distinct(key) if cell[0].isdigit()), default=Decimal()
        )

    def _read(self, row: int, record: Record) -> None:
        section = self.lookup.section(row, record["section"])
        if not section or not record["student_id"]:
            return
        enrolled = self.faults.parse(
            row, "student_id", partial(self._enrolled, section), record["student_id"]
        )
        given = Cells(record["coursework"], record["exam"], record["total"])
        if not enrolled or None in given:
            return
        if (
            given.coursework in STATUS_WORDS
            and given.exam
            and given.exam not in STATUS_WORDS
            and not given.total
        ):
            cause = _(
                "“%(word)s” beside an exam mark is ambiguous. Give the coursework as a number, or give the total."
            )
            self.faults.add(row, "coursework", cause % {"word": given.coursework})
        first_row, first = self.first_rows.setdefault(enrolled.pk, (row, given))
        if first != given:
            cause = _("This student has other marks for this section in row %(row)d.")
            self.faults.add(row, "student_id", cause % {"row": first_row})
        elif first_row == row:
            self._put(row, section, enrolled, self._merge(given, enrolled.stored or Cells()))

    def _enrolled(self, section: Section, code: str) -> _Enrolled:
        if enrolled := self.enrolments.get((section.pk, self.lookup.person(code) or 0)):
            return enrolled
        raise Refusal(
            _("%(id)s is not enrolled in the section %(section)s.") % {"id": code, "section": section}
        )

    def _merge(self, given: Cells, stored: Cells) -> Cells:
        """Columns that the file lacks keep their values, except for a total that would hide corrected parts."""
        cells = stored._replace(**{key: getattr(given, key) for key in self.keys})
        if "total" not in self.keys and stored.total and any(stored[:2]) and cells != stored:
            self.counts["totals cleared"] += 1
            return cells._replace(total="")
        if self.keys == ["total"] and cells != stored and not STATUS_WORDS.keys().isdisjoint(stored[:2]):
            self.counts["totals outranked"] += 1
        return cells

    def _put(self, row: int, section: Section, enrolled: _Enrolled, cells: Cells) -> None:
        if cells == enrolled.stored:
            self.counts["unchanged"] += 1
            return
        if enrolled.has_ended:
            self.faults.add(row, "student_id", _("This student is no longer enrolled in the section."))
        if section.marks_state != Section.Marks.OPEN and section.pk not in self.changing_sections:
            cause = _("The marks of %(sections)s are locked. The office can unlock them.")
            self.faults.add(row, "section", cause % {"sections": section})
        self.counts["added" if enrolled.stored is None else "changed"] += 1
        self.to_store[section.pk, enrolled.pk] = cells
        self.changing_sections.add(section.pk)

    def write(self) -> Summary:
        # Sections are locked in the order that other writers use.
        for batch in batches(sorted(self.to_store.items())):
            rows = [Mark(enrolment_id=pk, **cells._asdict()) for (_section, pk), cells in batch]
            marks.store(rows, {section for (section, _pk), _cells in batch})
        notes = self.source.notes + self.lookup.notes()
        if count := self.counts["totals cleared"]:
            note = _("Stored totals that are cleared, since their coursework or exam changes: %(count)d.")
            notes.append(note % {"count": count})
        if count := self.counts["totals outranked"]:
            note = _(
                "Totals that a stored word such as 缺考 or 缓考 outranks until it is corrected: %(count)d."
            )
            notes.append(note % {"count": count})
        tally = Tally(_("Marks"), self.counts["added"], self.counts["changed"], self.counts["unchanged"])
        return Summary([tally], notes, self.term.code)

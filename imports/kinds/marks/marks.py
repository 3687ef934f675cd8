"""A mark register, for one section or many."""

from collections import Counter, defaultdict
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.models import Person
from campus import terms
from campus.marks import register
from campus.marks.cells import out_of_100, parse_mark
from campus.marks.words import STATUS_WORDS
from campus.models import Enrolment, Mark, Section
from common.errors import Refusal
from common.queries import batches
from common.sheets.faults import Place
from imports.kinds.marks.remarks import Remarks
from imports.kinds.marks.weights import stated_weight, without_weight
from imports.records.fields import SECTION, STUDENT_ID, Field, Needs
from imports.records.lookup import Lookup
from imports.records.reader import Record, RecordReader
from imports.upload import ChangeCount, Clarification, Summary, Upload, added_and_changed, count_note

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
        ("期末成绩", "期末", "期末考试", "期末考试成绩", "笔试成绩", "考试成绩", "卷面成绩", "期末分"),
        gettext_lazy("The exam mark, out of 100, or a word such as 良好, 缺考 or 缓考"),
        parse_mark,
        Needs.NOTHING,
    ),
    Field(
        "total",
        ("总评成绩", "总评", "总成绩", "总评分"),
        gettext_lazy("The registrar's own total, which stands as given. Not needed beside the other two"),
        parse_mark,
        Needs.COLUMN,
        ("成绩", "最终成绩", "综合成绩"),
        unless=("coursework", "exam"),
    ),
)


class MarkCells(NamedTuple):
    coursework: str = ""
    exam: str = ""
    total: str = ""

    def __str__(self) -> str:
        return " / ".join([cell or "—" for cell in self])


class _Enrolled(NamedTuple):
    pk: int
    has_ended: bool
    stored: MarkCells | None


class MarksImporter:
    def __init__(self, upload: Upload) -> None:
        self.term = terms.find(upload.term)
        in_any_term = register.sections_for(upload.actor) if upload.actor else Section.objects.all()
        open_to_actor = in_any_term.filter(term=self.term)
        sections = list(open_to_actor)
        self.reader = RecordReader(upload, FIELDS, without_weight, [section.code for section in sections])
        self.faults = self.reader.faults
        self.keys = [
            [key for key in MarkCells._fields if key in table.columns] for table in self.reader.tables
        ]
        self._check_columns()
        self.weights = self._weights_carried()
        self.remarks = Remarks(self.reader)
        enrolments = Enrolment.objects.filter(section__in=open_to_actor)
        students = Person.objects.filter(pk__in=enrolments.values("student"))
        self.lookup = Lookup(self.term, self.reader, sections, students)
        rows = enrolments.values_list(
            "section", "student", "pk", "ended_at", "mark__coursework", "mark__exam", "mark__total"
        )
        self.enrolments = {
            row[:2]: _Enrolled(row[2], bool(row[3]), None if row[4] is None else MarkCells(*row[4:]))
            for row in rows.iterator()
        }
        self.first_rows: dict[int, tuple[Place, MarkCells]] = {}
        self.listed: defaultdict[str, list[str]] = defaultdict(list)
        self.sections_given: set[int] = set()
        self.to_store: dict[tuple[int, int], MarkCells] = {}  # By section and enrolment.
        self.blank_rows: list[tuple[int, int]] = []
        self.changing_sections: set[int] = set()
        self.counts: Counter[str] = Counter()
        for row, record in self.reader:
            self._read(row, record)
        self.faults.raise_if_any()

    def _check_columns(self) -> None:
        for index, keys in enumerate(self.keys):
            if ("coursework" in keys) != ("exam" in keys):
                cause = _(
                    "A column is missing. Give coursework (平时成绩) with exam (期末成绩), or total (总评), or all three."
                )
                self.faults.add(self.reader.header(index), None, cause)
        if self.faults.found:  # An open question alone can wait, and come together with the others.
            self.faults.raise_if_any()

    def _weights_carried(self) -> dict[tuple[int, str], Decimal]:
        """By table and key, the weights that marks have already been multiplied by."""
        tables = self.reader.tables
        carried: dict[tuple[int, str], Decimal] = {}
        alike = defaultdict(list)  # Tables side by side, or page after page, are one column.
        for index, table in enumerate(tables):
            section = table.details["section"].text if "section" in table.details else ""
            for key in self.keys[index]:
                weight = stated_weight(table, key, self.reader.non_data_rows[table.sheet])
                if weight and weight < 100:
                    alike[f"{table.sheet} {section}".strip(), key, weight].append(index)
        for (label, key, weight), indexes in alike.items():
            cells = self.reader.distinct(key, [tables[index] for index in indexes])
            if 0 < max((Decimal(cell) for cell in cells if cell[0].isdigit()), default=0) <= weight:
                text = _("No mark here is above %(weight)s. Are they already weighted?")
                values = {"weight": weight}
                choices = [
                    ("yes", _("Yes, they are out of %(weight)s") % values),
                    ("no", _("No, they are out of 100")),
                ]
                question = Clarification("weighted", f"{key}@{label}", text % values, choices)
                if self.faults.ask(self.reader.header(indexes[0]), key, question) == "yes":
                    carried |= {(index, key): weight for index in indexes}
        if alike:
            self.reader.notes.append(
                _("The weights in the headers are not used: the scoring rules set them.")
            )
        if carried:
            self.reader.notes.append(_("Marks that were already weighted are stored out of 100."))
        return carried

    def _read(self, row: Place, record: Record) -> None:
        section = self.lookup.section(row, record["section"])
        if not section or not (code := record["student_id"]):
            return
        enrolled = self.faults.parse(row, "student_id", partial(self._enrolled, section), code)
        self.sections_given.add(section.pk)
        for key in MarkCells._fields if self.weights else ():
            if (mark := record[key]) and (weight := self.weights.get((row.table, key))):
                record[key] = out_of_100(mark, weight)
        coursework, exam, total = record["coursework"], record["exam"], record["total"]
        if not enrolled or coursework is None or exam is None or total is None:
            return
        given = MarkCells(coursework, exam, total)
        last = "exam" if "exam" in self.keys[row.table] else "total"
        if status := self.remarks.status(row, last, given):
            given = given._replace(**{last: status})
        if cause := register.ambiguity(*given):
            self.faults.add(row, "coursework", cause)
        first_row, first = self.first_rows.setdefault(enrolled.pk, (row, given))
        if first != given:
            cause = _("This student has other marks for this section in row %(row)s.")
            self.faults.add(row, "student_id", cause % {"row": self.faults.row_name(first_row)})
        elif first_row == row:
            cells = self._merge(given, enrolled.stored or MarkCells(), self.keys[row.table])
            self._put(row, section, enrolled, cells, code)

    def _enrolled(self, section: Section, code: str) -> _Enrolled:
        if enrolled := self.enrolments.get((section.pk, self.lookup.person(code) or 0)):
            return enrolled
        raise Refusal(
            _("%(id)s is not enrolled in the section %(section)s.") % {"id": code, "section": section}
        )

    def _merge(self, given: MarkCells, stored: MarkCells, keys: list[str]) -> MarkCells:
        """Columns that the file lacks keep their values, except for a total that would hide corrected parts."""
        cells = stored._replace(**{key: getattr(given, key) for key in keys})
        if "total" not in keys and register.outdates_total(stored, cells[:2]):
            self.counts["totals cleared"] += 1
            return cells._replace(total="")
        if keys == ["total"] and cells != stored and not STATUS_WORDS.keys().isdisjoint(stored[:2]):
            self.counts["totals outranked"] += 1
        return cells

    def _put(self, row: Place, section: Section, enrolled: _Enrolled, cells: MarkCells, code: str) -> None:
        if not any(cells) and not any(enrolled.stored or ()):
            self.counts["blank"] += 1
            if enrolled.stored is None and not enrolled.has_ended:
                self.blank_rows.append((section.pk, enrolled.pk))
            return
        if cells == enrolled.stored:
            self.counts["unchanged"] += 1
            return
        if enrolled.has_ended:
            self.faults.add(row, "student_id", _("This student is no longer enrolled in the section."))
        if section.marks_state != Section.Marks.UNLOCKED and section.pk not in self.changing_sections:
            cause = _("The marks of %(sections)s are locked. The office can unlock them.")
            self.faults.add(row, "section", cause % {"sections": section})
        before = f"{enrolled.stored} → " if any(enrolled.stored or ()) else ""
        self.listed["changed" if before else "added"].append(f"{section} {code}: {before}{cells}")
        self.to_store[section.pk, enrolled.pk] = cells
        self.changing_sections.add(section.pk)

    def write(self) -> Summary:
        # Beside classmates who have marks, a blank row is reported as a missing one.
        self.to_store |= {row: MarkCells() for row in self.blank_rows if row[0] in self.changing_sections}
        # Sections are locked in the order that other writers use.
        for batch in batches(sorted(self.to_store.items())):
            rows = [Mark(enrolment_id=pk, **cells._asdict()) for (_section, pk), cells in batch]
            register.store(rows, {section for (section, _pk), _cells in batch})
        notes = self.reader.notes + self.lookup.notes()
        notes += count_note(_("Rows without any mark: %(count)d."), self.counts["blank"])
        note = _("Stored totals that are cleared, since their coursework or exam changes: %(count)d.")
        notes += count_note(note, self.counts["totals cleared"])
        note = _("Totals that a stored word such as 缺考 or 缓考 outranks until it is corrected: %(count)d.")
        notes += count_note(note, self.counts["totals outranked"])
        unlisted = sum(
            section in self.sections_given and not enrolled.has_ended and enrolled.pk not in self.first_rows
            for (section, _student), enrolled in self.enrolments.items()
        )
        note = _(
            "Students of these sections who are not in the file, and whose marks stay as they are: %(count)d."
        )
        notes += count_note(note, unlisted)
        added, changed = self.listed["added"], self.listed["changed"]
        count = ChangeCount(gettext_lazy("Marks"), len(added), len(changed), self.counts["unchanged"])
        return Summary([count], notes, self.term.code, added_and_changed(count.label, added, changed))

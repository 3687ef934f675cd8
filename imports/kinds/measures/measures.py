"""A learning platform's figures, one row for each section."""

import re
from collections import defaultdict
from decimal import Decimal

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.models import Person
from campus import measures, terms
from campus.models import Measure, Section
from common.errors import Refusal
from common.queries import BATCH_SIZE, batches
from common.rounding import plain, round_half_up
from common.sheets.faults import Place
from imports.kinds.measures import fields
from imports.kinds.measures.cells import SECONDS, Figure, duration, time_unit, without_unit
from imports.kinds.measures.fields import FIELDS
from imports.records.lookup import Lookup
from imports.records.reader import RecordReader
from imports.upload import ChangeCount, Clarification, Summary, Upload, added_and_changed

MAX_MEASURES = 50  # In a term.
_DECIMAL_COMMA = re.compile(r"\d+,\d+\D*")
_GROUPED_BY_A_POINT = re.compile(r"[1-9]\d{0,2}\.\d{3}\D*")

Cell = tuple[Place, Section, Figure | None]


class MeasuresImporter:
    def __init__(self, upload: Upload) -> None:
        self.term = terms.find(upload.term)
        self.reader = _reader(upload, measures.names_in(self.term))
        self.faults = self.reader.faults
        self.lookup = Lookup(self.term, self.reader, self.term.sections.all(), Person.objects.none())
        self.given: dict[tuple[Section, str], tuple[Place, Decimal | None]] = {}
        for (name, header), cells in self._columns().items():
            self._read(name, header, cells)
        self._check_points()
        self.faults.raise_if_any()

    def _columns(self) -> dict[tuple[str, str], list[Cell]]:
        """The cells by measure and header, since a column's unit shows only in the whole of it."""
        columns = defaultdict(list)
        for row, record in self.reader:
            if section := self.lookup.section(row, record["section"]):
                for name, column in self.reader.tables[row.table].columns.items():
                    if name != "section" and (text := record[name]) is not None:
                        columns[name, column.header].append((row, section, Figure.of(text) if text else None))
        return columns

    def _read(self, name: str, header: str, cells: list[Cell]) -> None:
        bare = [(row, cell.value) for row, _section, cell in cells if cell and not cell.has_unit]
        if bare and self.reader.fields[name].parse is duration:
            unit = self._hours_in_unit(name, header, bare[0][0])
        else:
            unit = self._percent_in_unit(name, header, bare) if measures.is_percentage(name) else Decimal(1)
        for row, section, cell in cells:
            value = round_half_up(cell.value * (1 if cell.has_unit else unit)) if cell else None
            if name in measures.OUT_OF_100 and value and value > 100:
                self.faults.add(row, name, _("%(value)s is above 100.") % {"value": plain(value)})
            if cell and cell.has_unit and name == measures.DISCUSSION:
                self.faults.add(
                    row, name, _("This is a percentage, but the column is for a number of posts.")
                )
            first_row, first = self.given.setdefault((section, name), (row, value))
            if first != value:
                cause = _("This section has other figures in row %(row)s. Give one row for each section.")
                self.faults.add(row, "section", cause % {"row": self.faults.row_name(first_row)})

    def _check_points(self) -> None:
        """In a table with decimal commas, 1.520 is more likely a thousand and more."""
        for index, table in enumerate(self.reader.tables):
            names = [name for name in table.columns if name != "section"]
            cells = [
                (row, name, row.cells[table.columns[name].position]) for row in table.rows for name in names
            ]
            if any(_DECIMAL_COMMA.fullmatch(text) for *_place, text in cells):
                cause = _(
                    "Beside numbers with a decimal comma, this point is unclear. Remove it, or make it a comma."
                )
                for row, name, text in cells:
                    if _GROUPED_BY_A_POINT.fullmatch(text):
                        self.faults.add(Place(index, row.number), name, cause)

    def _hours_in_unit(self, name: str, header: str, row: Place) -> Decimal:
        choices = [("hours", _("Hours")), ("minutes", _("Minutes")), ("seconds", _("Seconds"))]
        question = Clarification(
            "time-unit", " ".join(header.split()), _("In what unit are these times?"), choices
        )
        unit = time_unit(header) or self.faults.ask(self.reader.header(row.table), name, question)
        return Decimal(SECONDS.get(unit, 0)) / SECONDS["hours"]

    def _percent_in_unit(self, name: str, header: str, bare: list[tuple[Place, Decimal]]) -> Decimal:
        """What makes percent of the bare numbers. A workbook holds a cell that it shows as 92% as 0.92."""
        fractions = [(row, value) for row, value in bare if 0 < value <= 1]
        if fractions and all(value <= 1 for _row, value in bare):
            note = _("No number under “%(column)s” is above 1, so 1 was read as 100 percent.")
            self.reader.notes.append(note % {"column": header})
            return Decimal(100)
        for row, value in fractions:
            cause = _(
                "Beside larger numbers, %(value)s could mean %(value)s or %(whole)s percent. Write it with its percent sign."
            )
            self.faults.add(row, name, cause % {"value": plain(value), "whole": plain(100 * value)})
        return Decimal(1)

    def write(self) -> Summary:
        rows = measures.of_term(self.term).values_list("section", "name", "pk", "value")
        stored = {(section, name): (pk, value) for section, name, pk, value in rows}
        added: list[str] = []
        changed: list[str] = []
        outdated, fresh, unchanged = [], [], 0
        for (section, name), (_row, value) in self.given.items():
            pk, old = stored.get((section.pk, name), (None, None))
            if value == old:
                unchanged += value is not None
                continue
            line, new = f"{section} {measures.label(name)}:", "—" if value is None else plain(value)
            if old is None:
                added.append(f"{line} {new}")
            else:
                changed.append(f"{line} {plain(old)} → {new}")
                outdated.append(pk)
            if value is not None:
                fresh.append(Measure(section=section, name=name, value=value))
        # A changed figure is a new row, which is how the predictions' sweep notices it.
        for batch in batches(outdated):
            Measure.objects.filter(pk__in=batch).delete()
        Measure.objects.bulk_create(fresh, BATCH_SIZE)
        count = ChangeCount(gettext_lazy("Platform figures"), len(added), len(changed), unchanged)
        notes = self.reader.notes + self.lookup.notes()
        return Summary([count], notes, self.term.code, added_and_changed(count.label, added, changed))


def _reader(upload: Upload, known: list[str]) -> RecordReader:
    """The table is found by the usual columns, and read again if it has further measures."""
    reader = RecordReader(upload, FIELDS, without_unit)
    if further := fields.further(upload, reader.tables, known):
        names = [field.key for field in further]
        if len({*measures.USUAL, *known, *names}) > MAX_MEASURES:
            raise Refusal(
                _("A term has at most %(limit)d measures. Delete some columns.") % {"limit": MAX_MEASURES}
            )
        upload.detected.columns.clear()
        reader = RecordReader(upload, [*FIELDS, *further], without_unit)
        if new := [name for name in names if name not in known]:
            reader.notes.append(
                _("Columns that become further measures: %(columns)s.") % {"columns": ", ".join(new)}
            )
    if not any(table.columns.keys() - {"section"} for table in reader.tables):
        raise Refusal(_("The file has no column of figures, such as attendance / 出勤率."))
    return reader

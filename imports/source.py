"""A file's table, read as records of parsed values."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.cells import fold, shorten
from common.sheets.faults import Fault, Faults
from common.sheets.headers import MAX_ROWS_ABOVE_HEADER, Column, Vocabulary, find_header
from common.sheets.reading import read_sheets
from common.sheets.sheet import Row, Sheet
from common.sheets.table import Table, find_table
from imports.codes import loose
from imports.fields import Field, Needs
from imports.upload import Upload
from imports.values import empty_cell

Record = dict[str, Any]
Undecorate = Callable[[str], Iterable[str]]

_FOOTER_LABEL = re.compile(
    r"(合计|总计|平均[分值]?|平均成绩|制表人?|填表人?|审核人?|(制表|填表|打印)(日期|时间)|.{0,6}签[名字]|说明|备?注"
    r"|total|average|mean)(:.*)?"
)
_IDENTIFYING = ("id", "key", "section", "student_id", "teacher_id")
_NUMBERED = re.compile(r"(.+?)[.(-]?\d\)?")
_LOOKS_LIKE_CODE = re.compile(r"[A-Za-z0-9]")


class Source:
    """Iterating gives `(row number, {key: value})`, and notes the faults of cells in `faults`.

    An empty cell, or a column that the file lacks, gives "". A cell with a fault gives None.
    `undecorate` gives the names that may hide in a header, such as 平时成绩 in 平时成绩(30%).
    """

    def __init__(self, upload: Upload, fields: Sequence[Field], undecorate: Undecorate | None = None) -> None:
        self.fields = {field.key: field for field in fields}
        self.notes: list[str] = []
        self.table = self._without_footer(
            _find(read_sheets(upload.data, upload.filename), fields, undecorate)
        )
        self.columns = self.table.columns
        self.faults = Faults(self.columns)
        self._stand_ins = {field.key: self._stand_in(field, upload) for field in fields if field.option}
        self._check_other_columns()
        self.faults.raise_if_any()

    def __iter__(self) -> Iterator[tuple[int, Record]]:
        readers = [(key, column.position, self._reader(key)) for key, column in self.columns.items()]
        absent = {key: self._stand_ins.get(key, "") for key in self.table.absent}
        for number, cells in self.table.rows:
            record: Record = absent.copy()
            for key, position, read in readers:
                record[key], fault = read(cells[position])
                if fault:
                    self.faults.add(number, key, fault)
            yield number, record

    def distinct(self, key: str) -> list[Any]:
        """The different values in a column, without empty and faulty ones."""
        position, read = self.columns[key].position, self._reader(key)
        texts = dict.fromkeys(row.cells[position] for row in self.table.rows)
        return [value for value, _fault in map(read, texts) if value]

    def _reader(self, key: str) -> Callable[[str], tuple[Any, str]]:
        field, stand_in = self.fields[key], self._stand_ins.get(key, "")

        @cache
        def read(text: str) -> tuple[Any, str]:
            if not text:
                return (
                    (stand_in, "")
                    if stand_in or field.needs is not Needs.VALUE
                    else (None, str(empty_cell()))
                )
            try:
                value = field.parse(text)
            except Refusal as refusal:
                return None, str(refusal)
            if stand_in and loose(value) != loose(stand_in):
                cause = _("The row has %(value)s, but %(given)s was given for the whole file (--%(option)s).")
                return None, cause % {"value": value, "given": stand_in, "option": field.option}
            return value, ""

        return read

    def _stand_in(self, field: Field, upload: Upload) -> str:
        if given := getattr(upload, field.option).strip():
            return field.parse(given)
        if field.key not in self.columns:
            cause = _(
                "The column %(key)s / %(name)s is missing. Add it, or give one value for the whole file (--%(option)s)."
            )
            values = {"key": field.key, "name": field.names[0], "option": field.option}
            self.faults.add(self.table.header.number, None, cause % values)
        return ""

    def _without_footer(self, table: Table) -> Table:
        """Leave out totals and signature lines at the end, and say so."""
        end = len(table.rows)
        while end > 1 and _is_footer(table.rows[end - 1], table):
            end -= 1
        for row in table.rows[end:]:
            self.notes.append(_("Row %(row)d was taken for a footer and left out.") % {"row": row.number})
        return replace(table, rows=table.rows[:end])

    def _check_other_columns(self) -> None:
        """Say which columns are ignored, and refuse one that holds more people, as 学号2 does."""
        header = [Column(position, text) for position, text in enumerate(self.table.header.cells) if text]
        ignored = [column for column in header if column not in self.columns.values()]
        identifying = {fold(column.header) for key, column in self.columns.items() if key in _IDENTIFYING}
        for column in ignored:
            if (numbered := _NUMBERED.fullmatch(fold(column.header))) and numbered[1] in identifying:
                cause = _("This looks like a second block of the table. Move its rows under the first.")
                self.faults.found.append(Fault(self.table.header.number, column, cause))
        if ignored:
            headers = ", ".join(shorten(column.header) for column in ignored)
            self.notes.append(_("Columns that were ignored: %(columns)s.") % {"columns": headers})


def _find(sheets: Sequence[Sheet], fields: Sequence[Field], undecorate: Undecorate | None) -> Table:
    required = [field.key for field in fields if not field.is_optional and not field.option]
    names = {field.key: [*field.names, *field.vague_names] for field in fields}
    if undecorate:
        plain = Vocabulary(names)
        top = {
            text for sheet in sheets for row in sheet.rows[: MAX_ROWS_ABOVE_HEADER + 1] for text in row.cells
        }
        for text in top:
            if not plain.keys_of(text):
                for key in {key for name in undecorate(text) for key in plain.keys_of(name)}:
                    names[key].append(text)
    matches = find_header(sheets, Vocabulary(names), required).matches
    for field in fields:
        vague = set(map(fold, field.vague_names))
        if any(fold(column.header) not in vague for column in matches.get(field.key, ())):
            names[field.key] = [name for name in names[field.key] if name not in field.vague_names]
    return find_table(sheets, names, required)


def _is_footer(row: Row, table: Table) -> bool:
    """A row that begins with a footer's label, and has nothing like a code where a record has its own."""
    label = next(filter(None, row.cells))
    identifying = [row.cells[column.position] for key, column in table.columns.items() if key in _IDENTIFYING]
    return bool(_FOOTER_LABEL.fullmatch(fold(label))) and not any(
        _LOOKS_LIKE_CODE.match(text) for text in identifying if text != label
    )

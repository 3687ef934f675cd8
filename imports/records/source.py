"""An upload's tables, read as records of parsed values."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import Any

from django.utils.translation import gettext as _

from common.codes import loose
from common.errors import Refusal
from common.sheets.sheet import Row
from imports.layout import examples, named_terms
from imports.layout.blocks import Block
from imports.layout.names import Names, Undecorate
from imports.layout.tables import Tables
from imports.records.faults import BlockFaults, Place
from imports.records.fields import Field, Needs
from imports.records.values import empty_cell
from imports.upload import Question, Upload, yes_or_no

Record = dict[str, Any]
Reader = Callable[[str], tuple[Any, str]]

_ROWS_PER_REPORT = 2000
_OPENED = 0.5  # The share of the reading that is done once the tables are found.


class Source:
    """Iterating gives `(place, {key: value})`, and notes the faults of cells in `faults`.

    An empty cell, or a column that the file lacks, gives "". A cell with a fault gives None. A table that
    says nothing of its section takes the one of `sections` that its sheet or file is named after.
    """

    def __init__(
        self,
        upload: Upload,
        fields: Sequence[Field],
        undecorate: Undecorate | None = None,
        sections: Collection[str] = (),
    ) -> None:
        self._upload = upload
        self.fields = {field.key: field for field in fields}
        tables = Tables(upload, Names(fields, undecorate, upload.columns))
        upload.report(_OPENED)
        self.blocks = [block for layout in tables.layouts for block in layout.blocks]
        self.asides = {one.sheet.name: sorted([*one.above, *one.left_out]) for one in tables.layouts}
        self.faults = BlockFaults(upload, self.blocks, name_sheets=tables.has_several_sheets)
        self.notes = [*tables.notes(), *examples.leave_out(self.blocks, self.faults)]
        if "section" in self.fields:
            self.notes += named_terms.check(tables.layouts, upload.term)
        self._options = {
            field.key: field.parse(given)
            for field in fields
            if field.option and (given := getattr(upload, field.option).strip())
        }
        self._readers = {key: self._reader(key) for key in self.fields}
        self._constants = [self._constants_of(index, sections) for index in range(len(self.blocks))]
        self.faults.raise_if_any()
        for index, block in enumerate(self.blocks):
            self._fill_down(index, block)

    def __iter__(self) -> Iterator[tuple[Place, Record]]:
        total, done = sum(len(block.rows) for block in self.blocks), 0
        for index, block in enumerate(self.blocks):
            readers = [(key, column.position, self._readers[key]) for key, column in block.columns.items()]
            constants = self._constants[index]
            for number, cells in block.rows:
                place, record = Place(index, number), constants.copy()
                for key, position, read in readers:
                    record[key], fault = read(cells[position])
                    if fault:
                        self.faults.add(place, key, fault)
                if not done % _ROWS_PER_REPORT:
                    self._upload.report(_OPENED + (1 - _OPENED) * done / total)
                done += 1
                yield place, record

    def header(self, index: int) -> Place:
        return Place(index, self.blocks[index].header.number)

    def has(self, row: Place, key: str) -> bool:
        """Whether the record's table has this column, or this detail above it."""
        block = self.blocks[row.block]
        return key in block.columns or key in block.details

    def distinct(self, key: str, blocks: Sequence[Block] | None = None) -> list[Any]:
        """The different values in a column, without empty and faulty ones."""
        texts = dict.fromkeys(text for block in blocks or self.blocks for text in block.cells(key))
        return [value for value, _fault in map(self._readers[key], texts) if value]

    def _reader(self, key: str) -> Reader:
        field, stand_in = self.fields[key], self._options.get(key, "")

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

    def _constants_of(self, index: int, sections: Collection[str]) -> Record:
        """The values that all of a block's records share, since it has no column for them."""
        block = self.blocks[index]
        constants: Record = {
            key: self._options.get(key, "") for key in self.fields if key not in block.columns
        }
        for key, detail in block.details.items():
            constants[key], fault = self._readers[key](detail.text)
            if fault:
                self.faults.add(self.header(index), key, fault)
        if constants.get("section") == "":
            constants["section"] = self._section_in_name(block, sections)
        for key, value in constants.items():
            if (
                value == ""
                and (field := self.fields[key]).option
                and not any(self.has(self.header(index), other) for other in field.unless)
            ):
                cause = _(
                    "The column %(key)s / %(name)s is missing. Add it, or give one value for the whole file (--%(option)s)."
                )
                values = {"key": key, "name": field.names[0], "option": field.option}
                self.faults.add(self.header(index), None, cause % values)
        return constants

    def _section_in_name(self, block: Block, sections: Collection[str]) -> str:
        file = self._upload.files[0].label if len(self._upload.files) == 1 else ""
        # A short number in a name is more likely a page, a month or a copy's count.
        codes = [code for code in sections if len(code) > 3]
        for name in (block.sheet, file):
            named = [
                code
                for code in codes
                if code in name and re.search(rf"(?<![A-Za-z0-9-]){re.escape(code)}(?!-?[A-Za-z0-9])", name)
            ]
            if len(named) == 1:
                note = _("“%(name)s” was taken for the section %(section)s, by its name.")
                self.notes.append(note % {"name": name, "section": named[0]})
                return named[0]
        return ""

    def _fill_down(self, index: int, block: Block) -> None:
        """Cells that were merged are empty in a CSV file, but so are cells that were forgotten."""
        if "section" not in block.columns or "section" in self._options or all(block.cells("section")):
            return
        section = block.columns["section"].position
        first = next(row for row in block.rows if not row.cells[section])
        text = _("Some rows have no section. Do they belong with the row above, as merged cells would?")
        question = Question("fill-down", "", text, yes_or_no())
        if (
            first is block.rows[0]
            or self.faults.ask(Place(index, first.number), "section", question) != "yes"
        ):
            return
        shared = {
            column.position
            for key, column in block.columns.items()
            if self.fields[key].is_detail and key != "class"
        }
        for offset, (number, cells) in enumerate(block.rows):
            if not cells[section]:
                above = block.rows[offset - 1].cells
                filled = (above[at] if at in shared and not cell else cell for at, cell in enumerate(cells))
                block.rows[offset] = Row(number, tuple(filled))

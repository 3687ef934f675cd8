"""Checks on a workbook's XML before it is parsed.

The parser sets memory aside for the whole rectangle that a sheet's cells span, and ends the process when
there is not enough. One stray cell in a far corner would do that, so the rectangle is measured first.
"""

import re
from collections.abc import Iterator
from typing import IO
from xml.parsers import expat
from zipfile import ZipFile

from django.utils.translation import gettext as _
from xlsxwriter.utility import xl_cell_to_rowcol

from common.errors import Refusal
from common.sheets.grids import Merge
from common.sheets.sheet import MAX_UNPACKED_BYTES, MEGABYTE, check_size

# Both skip cells that only have a style, as the parser does.
_FILLED_CELL = re.compile(rb' r=["\']([A-Z]{1,3})(\d{1,9})["\'][^<>/]*><(?!/)')
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")


def check_unpacked_size(archive: ZipFile) -> None:
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise Refusal(
            _("The workbook unpacks to more than %(limit)s MB. Split it up.")
            % {"limit": MAX_UNPACKED_BYTES // MEGABYTE}
        )


def check_xlsx(archive: ZipFile) -> None:
    cells = 0
    for name in archive.namelist():
        if "worksheets/" not in name or not name.endswith(".xml"):
            continue
        rows = columns = 0
        with archive.open(name) as part:
            for xml in _pieces(part):
                _check_calculated(xml)
                if found := _FILLED_CELL.findall(xml):
                    letters = {letter for letter, _number in found}
                    columns = max(columns, *(xl_cell_to_rowcol(f"{x.decode()}1")[1] + 1 for x in letters))
                    rows = max(rows, *map(int, {number for _letter, number in found}))
                    check_size(rows, columns, cells + rows * columns)
        cells += rows * columns


def _pieces(part: IO[bytes]) -> Iterator[bytes]:
    """Overlapping pieces, so that every tag is whole in one of them."""
    piece = b""
    while more := part.read(MEGABYTE // 4):
        piece = piece[-200:] + more
        yield piece


def _check_calculated(xml: bytes) -> None:
    """A formula that was saved without its result would read as an empty cell."""
    for formula in _UNCALCULATED.finditer(xml):
        start = xml.rfind(b"<c ", 0, formula.start())
        if start >= 0 and b't="str"' not in xml[start : formula.start()]:
            raise Refusal(
                _("The workbook has formulas that were never calculated. Open it in Excel and save it again.")
            )


class _OdsExtent:
    """Follows an .ods file's tags, in which one row or cell can stand for any number of equal ones."""

    def __init__(self) -> None:
        self.earlier_cells = self.rows = self.columns = self.row = self.column = 0
        self.name = ""
        self.merges: dict[str, list[Merge]] = {}

    def visit(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self.name = attributes["table:name"]
            self.merges[self.name] = []
            self.earlier_cells += self.rows * self.columns
            self.rows = self.columns = self.row = 0
        elif tag == "table:table-row":
            self.row += int(attributes.get("table:number-rows-repeated", 1))
            self.column = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.column += int(attributes.get("table:number-columns-repeated", 1))
            down = int(attributes.get("table:number-rows-spanned", 1))
            across = int(attributes.get("table:number-columns-spanned", 1))
            if down > 1 or across > 1:
                top, left = self.row - 1, self.column - 1
                self.merges[self.name].append(((top, left), (top + down - 1, left + across - 1)))
            if "office:value-type" in attributes:
                self.rows, self.columns = self.row, max(self.columns, self.column)
                check_size(self.rows, self.columns, self.earlier_cells + self.rows * self.columns)


def check_ods(archive: ZipFile) -> dict[str, list[Merge]]:
    """Returns the merged cells by sheet."""
    parser, extent = expat.ParserCreate(), _OdsExtent()
    parser.StartElementHandler = extent.visit
    with archive.open("content.xml") as part:
        parser.ParseFile(part)
    return extent.merges

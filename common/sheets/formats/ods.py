"""Reading .ods workbooks, in which one row or cell can stand for a million equal ones.

A workbook parser would spell them all out, so the tags are followed here and only filled cells are kept.
"""

import re
import sys
from datetime import datetime
from decimal import Decimal
from typing import IO
from xml.parsers import expat

from common.sheets.cells import clean
from common.sheets.formats.grids import Grid, cell_text
from common.sheets.limits import check_size
from common.sheets.sheet import Sheet

_CELLS = ("table:table-cell", "table:covered-table-cell")
_DURATION = re.compile(r"PT(\d+)H(\d+)M(\d+(?:\.\d+)?)S")
_MAX_SPACES = 100


def read_open_document(content: IO[bytes]) -> list[Sheet]:
    document, parser = _Document(), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = document.start, document.end
    parser.CharacterDataHandler = document.data
    parser.ParseFile(content)
    return document.sheets


class _Document:
    def __init__(self) -> None:
        self.sheets: list[Sheet] = []
        self.grid = Grid("", [])
        self.row = self.column = 0
        self.rows_alike = 1
        self.cells: list[str] = []
        self.cell: dict[str, str] = {}
        self.lines: list[list[str]] = []
        self.is_in_line = False
        self.annotation_depth = 0  # Within notes and drawings, whose text is not the cell's.

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self.annotation_depth or tag.startswith(("office:annotation", "draw:")):
            self.annotation_depth += 1
        elif tag in _CELLS:
            self.cell, self.lines = attributes, []
        elif tag == "text:p":
            self.lines.append([])
            self.is_in_line = True
        elif tag == "text:s":
            self.data(" " * min(int(attributes.get("text:c", 1)), _MAX_SPACES))
        elif tag in ("text:line-break", "text:tab"):
            self.data("\t" if tag == "text:tab" else "\n")
        elif tag == "table:table-row":
            self.rows_alike = int(attributes.get("table:number-rows-repeated", 1))
            self.cells, self.column = [], 0
        elif tag == "table:table":
            self.grid, self.row = Grid(attributes["table:name"], self.sheets), 0

    def data(self, text: str) -> None:
        if self.is_in_line and not self.annotation_depth:
            self.lines[-1].append(text)

    def end(self, tag: str) -> None:
        if self.annotation_depth:
            self.annotation_depth -= 1
        elif tag in _CELLS:
            self._end_cell()
        elif tag == "text:p":
            self.is_in_line = False
        elif tag == "table:table-row":
            cells = tuple(self.cells)
            for row in range(self.row, self.row + self.rows_alike) if cells else ():
                self.grid.put(row, cells)
            self.row += self.rows_alike
        elif tag == "table:table":
            self.sheets.append(self.grid.sheet())

    def _end_cell(self) -> None:
        alike = int(self.cell.get("table:number-columns-repeated", 1))
        down = int(self.cell.get("table:number-rows-spanned", 1))
        across = int(self.cell.get("table:number-columns-spanned", 1))
        if down > 1 or across > 1:
            self.grid.merges.append(
                ((self.row, self.column), (self.row + down - 1, self.column + across - 1))
            )
        if text := self._text():
            check_size(0, self.column + alike, 0)
            self.cells += [""] * (self.column - len(self.cells)) + [sys.intern(text)] * alike
        self.column += alike

    def _text(self) -> str:
        cell = self.cell
        if cell.get("calcext:value-type") != "error":
            if "office:value" in cell:
                return cell_text(float(cell["office:value"]))
            if "office:boolean-value" in cell:
                return cell["office:boolean-value"].upper()
            if "office:date-value" in cell:
                return str(datetime.fromisoformat(cell["office:date-value"])).removesuffix(" 00:00:00")
            if time := _DURATION.fullmatch(cell.get("office:time-value", "")):
                return f"{time[1]:0>2}:{time[2]:0>2}:{Decimal(time[3]).normalize():02f}"
        return clean(cell.get("office:string-value") or "\n".join(map("".join, self.lines)))

"""Reading the web pages and the XML that registrars' systems send under the name .xls.

As in Excel, a page is one sheet, with its tables and the text between them one under another.
"""

import re
import sys
from collections.abc import Mapping

from django.utils.translation import gettext as _
from lxml import etree

from common.errors import Refusal
from common.sheets.cells import clean, unescape_formula
from common.sheets.formats.grids import Grid, damage_refusal
from common.sheets.limits import MAX_COLUMNS, check_size
from common.sheets.sheet import MEGABYTE, Sheet

_PAGE_START = re.compile(r"\s*<(!|\?xml|html\b)", re.IGNORECASE)
_ANY_TAG = re.compile(r"\s*<[A-Za-z]")
_TABLE_START = re.compile(r"<(ss:)?table[\s>]", re.IGNORECASE)
_TABLE_END = re.compile(r"</(ss:)?table\s*>", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n]+")
# Excel 2003's XML has rows and cells where a page has tr and td.
_ROWS, _CELLS = ("tr", "row"), ("td", "th", "cell")
_LINES = ("br", "p", "div", "caption", "h1", "h2", "h3", "h4", "center", "table")
_UNSEEN = (
    "style",
    "script",
    "title",
    "xml",
    "comment",
    "documentproperties",
    "excelworkbook",
    "worksheetoptions",
)


def is_markup(text: str) -> bool:
    """A page, or a piece of one that begins with any tag and has a table."""
    return bool(_PAGE_START.match(text) or (_ANY_TAG.match(text) and _TABLE_START.search(text)))


def read_markup(text: str, name: str) -> list[Sheet]:
    tables = len(_TABLE_START.findall(text))
    if not tables:
        raise Refusal(
            _("The file is a web page or XML without a table. Open it in Excel and save it as .xlsx.")
        )
    # The parser would close the table of a download that was cut short, and its last rows would be lost.
    if len(_TABLE_END.findall(text)) < tables:
        raise damage_refusal()
    parser = etree.HTMLParser(target=_Page(name), encoding="utf-8", huge_tree=True)
    for start in range(0, len(text), MEGABYTE):
        parser.feed(text[start : start + MEGABYTE].encode())
    return parser.close()


class _Page:
    """Receives the parser's events, so that a large page is never held as a tree."""

    def __init__(self, name: str) -> None:
        self.sheets: list[Sheet] = []
        self.pieces: list[str] = []
        self.unseen = 0
        self.is_in_cell = False
        self._begin(name)

    def _begin(self, name: str) -> None:
        self.grid = Grid(name, self.sheets)
        self.row = 0
        self.cells: list[str] = []
        self.covered_until: dict[int, int] = {}  # By column, the last row of a cell that reaches down.
        self.across = 1

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        tag = tag.removeprefix("ss:")
        if tag in _CELLS:
            self._start_cell(attributes)
        elif tag in _ROWS:
            self._end_text()
            self.row = max(self.row, _number(attributes, "ss:index") - 1)
        elif tag in _UNSEEN:
            self.unseen += 1
        elif tag == "input" and attributes.get("type", "text").lower() in ("text", "number"):
            self.data(attributes.get("value", ""))  # A page for entering marks has them in its fields.
        elif tag == "worksheet":
            self._end_sheet()
            self._begin(attributes.get("ss:name", self.grid.name))
        elif tag in _LINES:
            self._break_line()

    def end(self, tag: str) -> None:
        tag = tag.removeprefix("ss:")
        if tag in _CELLS and self.is_in_cell:
            self.cells += [text := self._text(), *[""] * (self.across - 1)]
            if text and len(self.cells) > MAX_COLUMNS:
                check_size(0, len(self.cells) - self.across + 1, 0)
            del self.cells[MAX_COLUMNS:]
            self.is_in_cell = False
        elif tag in _ROWS:
            self._end_row()
        elif tag in _UNSEEN:
            self.unseen -= 1
        elif tag in _LINES:
            self._break_line()

    def data(self, text: str) -> None:
        if not self.unseen:
            self.pieces.append(_SPACES.sub(" ", text))

    def close(self) -> list[Sheet]:
        self._end_sheet()
        return self.sheets

    def _start_cell(self, attributes: Mapping[str, str]) -> None:
        self.pieces, self.is_in_cell = [], True
        row, column = self.row, len(self.cells)
        while self.covered_until.get(column, -1) >= row:
            column += 1
        down = self.across = 1
        if attributes:
            column = max(column, _number(attributes, "ss:index") - 1)
            down = max(_number(attributes, "rowspan"), _number(attributes, "ss:mergedown") + 1)
            self.across = max(_number(attributes, "colspan"), _number(attributes, "ss:mergeacross") + 1)
        # Further right than that, only empty cells are allowed, and their place does not matter.
        column, self.across = min(column, MAX_COLUMNS), min(self.across, MAX_COLUMNS)
        beyond = column + self.across
        self.cells += [""] * (column - len(self.cells))
        if down > 1 or self.across > 1:
            self.grid.merges.append(((row, column), (row + down - 1, beyond - 1)))
            self.covered_until.update(dict.fromkeys(range(column, beyond), row + down - 1))

    def _break_line(self) -> None:
        if not self.is_in_cell:
            self._end_text()
        elif self.pieces[-1:] != ["\n"]:
            self.pieces.append("\n")

    def _end_text(self) -> None:
        """Text outside the tables, or in a cell that only frames another table, gets a row of its own."""
        self.is_in_cell = False
        if text := self._text():
            self.cells.append(text)
        if self.cells:
            self._end_row()

    def _text(self) -> str:
        text, self.pieces = "".join(self.pieces), []
        return sys.intern(clean(unescape_formula(clean(text))))

    def _end_row(self) -> None:
        self.grid.put(self.row, tuple(self.cells))
        self.row, self.cells = self.row + 1, []

    def _end_sheet(self) -> None:
        self._end_text()
        self.sheets.append(self.grid.sheet())


def _number(attributes: Mapping[str, str], name: str) -> int:
    text = attributes.get(name, "").strip()
    return int(text[:9]) if text.isdecimal() else 0

"""Writing a table as a formatted workbook.

xlsxwriter makes the workbook, its styles and its header. The rows under that are written here, since a call
to it for each cell takes several times as long as all the rest of a large export.
"""

import io
import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from django.utils.translation import gettext as _
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from common.errors import Refusal

Rows = Iterable[Sequence[object]]

MAX_TEXT_LENGTH = 32_767
_MAX_ROWS = 1_048_576
_NUMBER_LIMIT = 10**15
_PLACES = range(2, 16)
_ROWS_MEASURED = 200
_ROWS_PER_WRITE = 1000
_MIN_WIDTH, _MAX_WIDTH = 8, 60
_SHEET = "xl/worksheets/sheet1.xml"
# Excel writes what XML cannot hold as _x001B_, so text that looks like that is escaped too.
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def as_text(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}"
    # Python 3.11's csv module leaves a lone carriage return unquoted.
    return "" if value is None else str(value).replace("\r\n", "\n").replace("\r", "\n")


def xlsx(headers: Sequence[object], rows: Rows) -> bytes:
    """A workbook in which ints, floats and Decimals are numbers, None is empty and all else is text."""
    remaining = iter(rows)
    first = list(islice(remaining, _ROWS_MEASURED))
    output = io.BytesIO()
    with (
        ZipFile(_frame(headers, first)) as frame,
        ZipFile(output, "w", ZIP_DEFLATED, compresslevel=1) as book,
    ):
        before, samples, after = re.split("<sheetData>|</sheetData>", frame.read(_SHEET).decode())
        cells = _Cells(re.findall(r'<c r="\w+" s="(\d+)"', samples))
        for name in frame.namelist():
            if name != _SHEET:
                book.writestr(name, frame.read(name))
        lines = cells.body_rows(len(headers), chain(first, remaining))
        with book.open(_SHEET, "w") as sheet:
            # The sheet's extent is optional, and not known until the last row has been written.
            sheet.write(
                f"{re.sub('<dimension [^>]*>', '', before)}<sheetData>{cells.header_row(headers)}".encode()
            )
            while piece := "".join(islice(lines, _ROWS_PER_WRITE)):
                sheet.write(piece.encode())
            sheet.write(f"</sheetData>{after}".encode())
    return output.getvalue()


def column_width(column: Iterable[object]) -> int:
    widest = max(
        sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in as_text(value))
        for value in column
    )
    return min(max(widest + 2, _MIN_WIDTH), _MAX_WIDTH)


def _frame(headers: Sequence[object], first_rows: Rows) -> io.BytesIO:
    """The workbook without its table, and with one empty cell in each style that the table will need."""
    output = io.BytesIO()
    with Workbook(output, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.repeat_rows(0)
        sheet.set_paper(9)  # A4
        sheet.fit_to_pages(1, 0)
        # The text format keeps a cell text even after somebody edits it, or adds an id in a row below.
        text_style = book.add_format({"num_format": "@"})
        for position, column in enumerate(zip(headers, *first_rows, strict=True)):
            is_text = all(value is None or isinstance(value, str) for value in column[1:]) and any(column[1:])
            sheet.set_column(position, position, column_width(column), text_style if is_text else None)
        styles = [
            book.add_format({"bold": True, "bg_color": "#E9ECEF", "bottom": 1, "num_format": "@"}),
            text_style,
            *(book.add_format({"num_format": "0." + "0" * places}) for places in _PLACES),
        ]
        for position, style in enumerate(styles):
            sheet.write_blank(0, position, None, style)
    return output


class _Cells:
    """Rows as XML. No cell is ever written as a formula."""

    def __init__(self, styles: Sequence[str]) -> None:
        self.header_style, self.text_style, *decimal_styles = styles
        self.decimal_styles = dict(zip(_PLACES, decimal_styles, strict=True))
        self.number = 1
        self.cached_text = lru_cache(maxsize=2**16)(self._text)

    def header_row(self, headers: Sequence[object]) -> str:
        cells = [
            f'<c r="{xl_col_to_name(position)}1"{self._text(header, self.header_style)}'
            for position, header in enumerate(headers)
        ]
        return f'<row r="1">{"".join(cells)}</row>'

    def body_rows(self, width: int, rows: Rows) -> Iterator[str]:
        starts = [f'<c r="{xl_col_to_name(position)}' for position in range(width)]
        text, other = self.cached_text, self._other
        for self.number, values in enumerate(rows, start=2):
            if self.number > _MAX_ROWS:
                raise Refusal(_("The table has more rows than Excel can hold. Save it as CSV."))
            number = str(self.number)
            cells = [
                f'{start}{number}"{text(value) if type(value) is str else other(value)}'
                for start, value in zip(starts, values, strict=True)
                if value is not None and value != ""
            ]
            yield f'<row r="{number}">{"".join(cells)}</row>'

    def _other(self, value: object) -> str:
        is_number = isinstance(value, Decimal | int | float) and not isinstance(value, bool)
        if not (is_number and math.isfinite(value) and abs(value) < _NUMBER_LIMIT):  # type: ignore[arg-type]
            return self._text(value)
        if not isinstance(value, Decimal):
            return f"><v>{value}</v></c>"
        digits = f"{value:f}"
        places = min(max(len(digits.partition(".")[2]), _PLACES[0]), _PLACES[-1])
        return f' s="{self.decimal_styles[places]}"><v>{digits}</v></c>'

    def _text(self, value: object, style: str = "") -> str:
        text = as_text(value)
        if len(text) > MAX_TEXT_LENGTH:
            raise Refusal(
                _("Row %(row)s has more text than an Excel cell can hold. Save it as CSV.")
                % {"row": self.number}
            )
        text = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(text))
        space = ' xml:space="preserve"' if text != text.strip() else ""
        return f' s="{style or self.text_style}" t="inlineStr"><is><t{space}>{text}</t></is></c>'

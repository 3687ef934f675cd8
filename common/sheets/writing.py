"""Writing a table as CSV or as a workbook. Text stays text: it never runs as a formula."""

import csv
import io
import math
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache
from itertools import chain, islice
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from xlsxwriter import Workbook

from common.errors import Refusal
from common.sheets.formulas import escape

Rows = Iterable[Sequence[object]]

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_EXCEL_NUMBER_LIMIT = 10**15
_ROWS_MEASURED = 200
_MIN_WIDTH, _MAX_WIDTH = 8, 60


def plain_csv(headers: Sequence[object], rows: Rows) -> str:
    """CSV for scripts: no byte-order mark, and lines that end in a line feed."""
    return _csv(headers, rows, "\n")


def excel_csv(headers: Sequence[object], rows: Rows) -> bytes:
    """CSV with the byte-order mark without which Excel garbles Chinese."""
    return _csv(headers, rows, "\r\n").encode("utf-8-sig")


def xlsx(headers: Sequence[object], rows: Rows) -> bytes:
    """A workbook in which ints, floats and Decimals are numbers, None is empty and all else is text."""
    remaining = iter(rows)
    first = list(islice(remaining, _ROWS_MEASURED))
    output = io.BytesIO()
    with Workbook(output, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.repeat_rows(0)
        # The text format keeps a cell text even after somebody edits it, or adds an id in a row below.
        text_style = book.add_format({"num_format": "@"})
        for position, column in enumerate(zip(headers, *first, strict=True)):
            is_text = all(value is None or isinstance(value, str) for value in column[1:]) and any(column[1:])
            sheet.set_column(position, position, _width(column), text_style if is_text else None)
        header_style = book.add_format({"bold": True, "bg_color": "#E9ECEF", "bottom": 1, "num_format": "@"})
        for position, header in enumerate(headers):
            _write_text(sheet, 0, position, header, header_style)
        _write_body(book, sheet, chain(first, remaining), text_style)
    return output.getvalue()


def file_bytes(headers: Sequence[object], rows: Rows, file_format: str) -> bytes:
    """The content of a `csv` or `xlsx` file that people will open."""
    if file_format not in CONTENT_TYPES:
        raise Refusal(_("A table can be saved as .xlsx or .csv only."))
    return xlsx(headers, rows) if file_format == "xlsx" else excel_csv(headers, rows)


def download(name: str, headers: Sequence[object], rows: Rows, file_format: str) -> HttpResponse:
    """A response that saves the table as `name`, to which the extension is added."""
    content = file_bytes(headers, rows, file_format)
    disposition = content_disposition_header(as_attachment=True, filename=f"{name}.{file_format}")
    return HttpResponse(
        content, content_type=CONTENT_TYPES[file_format], headers={"Content-Disposition": disposition}
    )


def _text(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}"
    # Python 3.11's csv module leaves a lone carriage return unquoted.
    return "" if value is None else str(value).replace("\r\n", "\n").replace("\r", "\n")


def _csv(headers: Sequence[object], rows: Rows, line_end: str) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator=line_end)
    writer.writerows([escape(_text(value)) for value in row] for row in chain([headers], rows))
    return output.getvalue()


def _width(column: Iterable[object]) -> int:
    widest = max(
        sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in _text(value))
        for value in column
    )
    return min(max(widest + 2, _MIN_WIDTH), _MAX_WIDTH)


def _write_body(book: Any, sheet: Any, rows: Rows, text_style: Any) -> None:
    decimal_style = cache(lambda places: book.add_format({"num_format": "0." + "0" * places}))
    for row, values in enumerate(rows, start=1):
        if row >= sheet.xls_rowmax:
            raise Refusal(_("The table has more rows than Excel can hold. Save it as CSV."))
        for position, value in enumerate(values):
            if value is None or value == "":
                continue
            if isinstance(value, str) or not _fits_number_cell(value):
                _write_text(sheet, row, position, value, text_style)
            elif isinstance(value, Decimal):
                places = max(2, -int(value.as_tuple().exponent))
                sheet.write_number(row, position, value, decimal_style(min(places, 15)))
            else:
                sheet.write_number(row, position, value)


def _fits_number_cell(value: object) -> bool:
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal):
        return False
    return math.isfinite(value) and -_EXCEL_NUMBER_LIMIT < value < _EXCEL_NUMBER_LIMIT


def _write_text(sheet: Any, row: int, position: int, value: object, style: Any) -> None:
    text = _text(value)
    if len(text) > sheet.xls_strmax:
        raise Refusal(
            _("Row %(row)s has more text than an Excel cell can hold. Save it as CSV.") % {"row": row + 1}
        )
    if text.startswith("<r>") and text.endswith("</r>"):
        # xlsxwriter would copy such text into the file as XML. In pieces, it is escaped.
        sheet.write_rich_string(row, position, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, position, text, style)

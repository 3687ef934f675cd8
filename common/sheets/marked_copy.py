"""A copy of a file's sheets with the faults marked, which can be corrected and imported in its place."""

import io
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from django.utils.translation import gettext as _
from xlsxwriter import Workbook

from common.sheets.faults import Fault
from common.sheets.sheet import Sheet
from common.sheets.workbook_writing import MAX_TEXT_LENGTH, column_width

MAX_NOTES = 1000  # To a sheet. Excel is slow to open more, and the last sheet lists every fault anyway.
_NOT_IN_SHEET_NAME = re.compile(r"[\[\]:*?/\\'\x00-\x1f]")


def marked_copy(sheets: Sequence[Sheet], faults: Sequence[Fault]) -> bytes:
    """A workbook in which faulty cells are red, with the cause as a note. No column is added."""
    output = io.BytesIO()
    with Workbook(output, {"constant_memory": True}) as book:
        plain = book.add_format({"num_format": "@"})
        red = book.add_format({"num_format": "@", "bg_color": "#FFC7CE", "font_color": "#9C0006"})
        for sheet in sheets:
            own = [fault for fault in faults if fault.sheet == sheet.name]
            _copy(_add_sheet(book, sheet.name), sheet, own, plain, red)
        listing = _add_sheet(book, _("Faults"))
        listing.set_column(0, 0, 30)
        listing.set_column(1, 1, 120)
        for row, fault in enumerate(faults):
            _write(listing, row, 0, fault.sheet, plain)
            _write(listing, row, 1, str(fault), plain)
    return output.getvalue()


def _add_sheet(book: Any, name: str) -> Any:
    name = _NOT_IN_SHEET_NAME.sub("-", name)[:26] or "-"
    taken = {sheet.name.lower() for sheet in book.worksheets()}
    return book.add_worksheet(f"{name} {len(taken) + 1}" if name.lower() in taken else name)


def _copy(copy: Any, sheet: Sheet, faults: Sequence[Fault], plain: Any, red: Any) -> None:
    causes: defaultdict[int, defaultdict[int | None, list[str]]] = defaultdict(lambda: defaultdict(list))
    for fault in faults:
        causes[fault.row][fault.column.position if fault.column else None].append(fault.cause)
    for position, column in enumerate(zip_longest(*(row.cells for row in sheet.rows[:200]))):
        copy.set_column(position, position, column_width(column), plain)
    notes = 0
    for number, cells in sheet.rows:
        marks: dict[int | None, list[str]] = causes.get(number) or {}
        for position, text in enumerate(cells):
            if text or marks:
                _write(copy, number - 1, position, text, red if position in marks or None in marks else plain)
        for place, texts in marks.items():
            if (notes := notes + 1) <= MAX_NOTES:
                copy.write_comment(number - 1, place or 0, "\n".join(texts), {"x_scale": 2.5, "y_scale": 1.5})


def _write(sheet: Any, row: int, position: int, text: str, style: Any) -> None:
    text = text[:MAX_TEXT_LENGTH]
    if text.startswith("<r>") and text.endswith("</r>"):
        # xlsxwriter would copy such text into the file as XML. In pieces, it is escaped.
        sheet.write_rich_string(row, position, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, position, text, style)

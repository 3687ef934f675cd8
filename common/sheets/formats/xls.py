"""Reading .xls workbooks, as Excel wrote them until 2003 and many registrars' systems still do."""

import io
import struct
from typing import Any

import xlrd
from django.utils.translation import gettext as _
from xlrd.compdoc import CompDocError

from common.errors import Refusal
from common.sheets.formats.grids import Grid, cell_text, damage_refusal, password_refusal
from common.sheets.sheet import Sheet

# xlrd has no one error for broken bytes.
_DAMAGE = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    CompDocError,
    LookupError,
    TypeError,
    ValueError,
    struct.error,
)


def read_old_workbook(data: bytes) -> list[Sheet]:
    sheets: list[Sheet] = []
    try:
        with xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        ) as book:
            for index in range(book.nsheets):
                sheets.append(_read_sheet(book.sheet_by_index(index), book.datemode, sheets))
                book.unload_sheet(index)
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise password_refusal() from error
        raise Refusal(
            _("The file is damaged, or is another kind of Office document. Save the table as .xlsx.")
        ) from error
    except _DAMAGE as error:
        raise damage_refusal() from error
    return sheets


def _read_sheet(sheet: Any, date_mode: int, earlier: list[Sheet]) -> Sheet:
    grid = Grid(sheet.name, earlier)
    for row, cells in enumerate(sheet.get_rows()):
        grid.put(row, tuple(_text(cell, date_mode) for cell in cells))
    grid.merges = [((top, left), (below - 1, beyond - 1)) for top, below, left, beyond in sheet.merged_cells]
    return grid.sheet()


def _text(cell: Any, date_mode: int) -> str:
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[cell.value]
    if cell.ctype == xlrd.XL_CELL_DATE:
        return str(xlrd.xldate_as_datetime(cell.value, date_mode)).removesuffix(" 00:00:00")
    return cell_text(bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value)

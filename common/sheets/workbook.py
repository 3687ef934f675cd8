"""Reading .xlsx and .ods workbooks."""

import io
import zlib
from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineSheet, CellError, PasswordError, load_workbook

from common.errors import Refusal
from common.sheets.archive import check_ods, check_unpacked_size, check_xlsx
from common.sheets.cells import clean
from common.sheets.sheet import Row, Sheet

Corner = tuple[int, int]
# What the zip, XML and workbook parsers raise on broken bytes.
_DAMAGE = (
    BadZipFile,
    CalamineError,
    EOFError,
    ExpatError,
    KeyError,
    NotImplementedError,
    ValueError,
    zlib.error,
)


def password_refusal() -> Refusal:
    return Refusal(_("The file is protected by a password. Save a copy without one."))


def read_workbook(data: bytes) -> list[Sheet]:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            is_xlsx = _check(archive)
        with load_workbook(io.BytesIO(data)) as book:
            return [
                _read_sheet(book.get_sheet_by_name(name, load_merged_cells=is_xlsx), has_merges=is_xlsx)
                for name in book.sheet_names
            ]
    except PasswordError as error:
        raise password_refusal() from error
    except _DAMAGE as error:
        raise Refusal(_("The workbook is damaged or incomplete. Save or download it again.")) from error


def _check(archive: ZipFile) -> bool:
    """Refuse what cannot be read safely, and say whether the workbook is an .xlsx."""
    names = archive.namelist()
    if any(part.flag_bits & 1 for part in archive.infolist()) or "encrypted-package" in names:
        raise password_refusal()
    check_unpacked_size(archive)
    if "xl/workbook.xml" in names:
        check_xlsx(archive)
        return True
    if "content.xml" in names and b"opendocument.spreadsheet" in archive.read("mimetype"):
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise password_refusal()
        check_ods(archive)
        return False
    raise Refusal(_("The file is an archive or another kind of document. Use an .xlsx, .ods or CSV file."))


def _read_sheet(sheet: CalamineSheet, *, has_merges: bool) -> Sheet:
    if sheet.start is None:
        return Sheet(sheet.name, [])
    # The cache also makes equal cells share one string. It is typed, since True equals 1.0.
    cached_text: Callable[[Any], str] = lru_cache(maxsize=2**17, typed=True)(_text)
    # The parser yields the empty rows above the first cell, but not the empty columns to its left.
    margin = ("",) * sheet.start[1]
    grid = [
        margin + tuple([cell.value if type(cell) is CellError else cached_text(cell) for cell in cells])
        for cells in sheet.iter_rows(preserve_errors=True)
    ]
    if has_merges:
        _fill_merges(grid, sheet.merged_cell_ranges)
    return Sheet(sheet.name, [Row(number, cells) for number, cells in enumerate(grid, start=1) if any(cells)])


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        # Excel keeps 15 digits. A longer number stays in scientific form, so it cannot pass for an id.
        text = f"{value + 0:.15G}"
        return f"{Decimal(text):f}" if "E-" in text and abs(value) > 1e-20 else text
    return clean(str(value))


def _fill_merges(grid: list[tuple[str, ...]], merges: list[tuple[Corner, Corner]]) -> None:
    """Copy each merge's top-left cell over it.

    A row of nothing but cells merged sideways is a title or a signature line. It stays as it is: spread
    over every column, it could pass for a complete record.
    """
    sideways = defaultdict(set)
    for (top, left), (_bottom, right) in merges:
        if right > left:
            sideways[top].add(left)
    continued = {
        row
        for (top, left), (bottom, right) in merges
        if left == right
        for row in range(top, min(bottom + 1, len(grid)))
    }
    for (top, left), (bottom, right) in merges:
        if top >= len(grid) or left >= len(grid[top]):
            continue
        if top not in continued and all(
            index in sideways[top] for index, text in enumerate(grid[top]) if text
        ):
            continue
        filling = (grid[top][left],) * (min(right + 1, len(grid[top])) - left)
        for row in range(top, min(bottom + 1, len(grid))):
            grid[row] = grid[row][:left] + filling + grid[row][left + len(filling) :]

"""Reading .xlsx and .ods workbooks."""

import io
import zlib
from collections.abc import Callable
from functools import lru_cache
from typing import Any
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineSheet, CellError, PasswordError, load_workbook

from common.errors import Refusal
from common.sheets.archive import check_ods, check_unpacked_size, check_xlsx
from common.sheets.grids import Merge, as_sheet, cell_text, damage_refusal, password_refusal
from common.sheets.sheet import Sheet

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


def read_workbook(data: bytes) -> list[Sheet]:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            ods_merges = _check(archive)
        with load_workbook(io.BytesIO(data)) as book:
            return [
                _read_sheet(
                    book.get_sheet_by_name(name, load_merged_cells=not ods_merges), ods_merges.get(name)
                )
                for name in book.sheet_names
            ]
    except PasswordError as error:
        raise password_refusal() from error
    except _DAMAGE as error:
        raise damage_refusal() from error


def _check(archive: ZipFile) -> dict[str, list[Merge]]:
    """Refuse what cannot be read safely, and return an .ods file's merges, which the parser does not report."""
    names = archive.namelist()
    if any(part.flag_bits & 1 for part in archive.infolist()) or "encrypted-package" in names:
        raise password_refusal()
    check_unpacked_size(archive)
    if "xl/workbook.xml" in names:
        check_xlsx(archive)
        return {}
    if "content.xml" in names and b"opendocument.spreadsheet" in archive.read("mimetype"):
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise password_refusal()
        return check_ods(archive)
    raise Refusal(
        _("The file is an archive or another kind of document. Use an .xlsx, .xls, .ods or CSV file.")
    )


def _read_sheet(sheet: CalamineSheet, merges: list[Merge] | None) -> Sheet:
    if sheet.start is None:
        return Sheet(sheet.name, [])
    # The cache also makes equal cells share one string. It is typed, since True equals 1.0.
    cached_text: Callable[[Any], str] = lru_cache(maxsize=2**17, typed=True)(cell_text)
    # The parser yields the empty rows above the first cell, but not the empty columns to its left.
    margin = ("",) * sheet.start[1]
    grid = [
        margin + tuple([cell.value if type(cell) is CellError else cached_text(cell) for cell in cells])
        for cells in sheet.iter_rows(preserve_errors=True)
    ]
    return as_sheet(sheet.name, grid, sheet.merged_cell_ranges if merges is None else merges)

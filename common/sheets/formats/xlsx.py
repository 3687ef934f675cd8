"""Reading .xlsx and .ods workbooks."""

import io
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any
from xml.parsers.expat import ExpatError
from zipfile import BadZipFile, ZipFile

from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineSheet, CellError, PasswordError, load_workbook

from common.errors import Refusal
from common.sheets.formats.archive import Packed, is_compact
from common.sheets.formats.grids import Grid, cell_text, damage_refusal, password_refusal
from common.sheets.formats.ods import read_open_document
from common.sheets.limits import check_unpacked_size
from common.sheets.sheet import Sheet

# What the zip, XML and workbook parsers raise on broken bytes.
_DAMAGE = (
    BadZipFile,
    CalamineError,
    EOFError,
    ExpatError,
    LookupError,
    NotImplementedError,
    OverflowError,
    ValueError,
    zlib.error,
)


def read_workbook(data: bytes) -> list[Sheet]:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            return _read(archive, data)
    except PasswordError as error:
        raise password_refusal() from error
    except _DAMAGE as error:
        raise damage_refusal() from error


def _read(archive: ZipFile, data: bytes) -> list[Sheet]:
    names = archive.namelist()
    if any(part.flag_bits & 1 for part in archive.infolist()) or "encrypted-package" in names:
        raise password_refusal()
    check_unpacked_size(sum(part.file_size for part in archive.infolist()))
    if "xl/workbook.xml" in names:
        return _read_xlsx(data, None if is_compact(archive) else Packed(archive))
    if "content.xml" in names and b"opendocument.spreadsheet" in archive.read("mimetype"):
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise password_refusal()
        with archive.open("content.xml") as content:
            return read_open_document(content)
    raise Refusal(
        _("The file is an archive or another kind of document. Use an .xlsx, .xls, .ods or CSV file.")
    )


def _read_xlsx(data: bytes, packed: Packed | None) -> list[Sheet]:
    sheets: list[Sheet] = []
    with load_workbook(packed.file if packed else io.BytesIO(data)) as book:
        for name in book.sheet_names:
            sheet, grid = book.get_sheet_by_name(name, load_merged_cells=True), Grid(name, sheets)
            for row, cells in enumerate(_rows(sheet)):
                if packed is None:
                    grid.put(row, cells)
                    continue
                for column, text in enumerate(cells):
                    if text:
                        grid.put_cell(*packed.origin(row, column), text)
            grid.merges += sheet.merged_cell_ranges or ()
            sheets.append(grid.sheet())
    return sheets


def _rows(sheet: CalamineSheet) -> Iterator[tuple[str, ...]]:
    if sheet.start is None:
        return
    # The cache also makes equal cells share one string. It is typed, since True equals 1.0.
    cached_text: Callable[[Any], str] = lru_cache(maxsize=2**17, typed=True)(cell_text)
    # The parser yields the empty rows above the first cell, but not the empty columns to its left.
    margin = ("",) * sheet.start[1]
    for cells in sheet.iter_rows(preserve_errors=True):
        yield margin + tuple([cell.value if type(cell) is CellError else cached_text(cell) for cell in cells])

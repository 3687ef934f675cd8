"""From a file's bytes to sheets of text. The content decides the format, since names often mislead."""

from pathlib import PurePath

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.formats.delimited import decode, read_delimited
from common.sheets.formats.grids import password_refusal
from common.sheets.formats.markup import is_markup, read_markup
from common.sheets.formats.xls import read_old_workbook
from common.sheets.formats.xlsx import read_workbook
from common.sheets.limits import check_file_size
from common.sheets.sheet import Sheet

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_OTHER_KINDS = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"{\\rtf", b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b")


def read_sheets(data: bytes, filename: str) -> list[Sheet]:
    """Return the sheets that hold anything: at least one. A CSV file is one sheet, named after the file."""
    check_file_size(len(data))
    sheets = [sheet for sheet in _read(data, PurePath(filename).name) if sheet.rows]
    if not sheets:
        raise Refusal(_("The file is empty."))
    return sheets


def _read(data: bytes, name: str) -> list[Sheet]:
    if data.startswith(_ZIP):
        return read_workbook(data)
    if data.startswith(_OLD_OFFICE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise password_refusal()
        return read_old_workbook(data)
    if data.startswith(_OTHER_KINDS):
        raise Refusal(_("The file is not a spreadsheet. Use an .xlsx, .xls, .ods or CSV file."))
    text = decode(data)
    return read_markup(text, name) if is_markup(text) else [read_delimited(text, name)]

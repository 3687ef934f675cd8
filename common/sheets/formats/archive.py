"""Making an .xlsx file safe to parse.

The parser sets memory aside for the whole rectangle that a sheet's cells span, and ends the process when
there is not enough. One stray cell in a far corner would do that, so scattered cells are moved together first.
"""

import io
import re
from array import array
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from zipfile import ZIP_DEFLATED, ZipFile

from django.utils.translation import gettext as _
from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell_fast

from common.errors import Refusal
from common.sheets.formats.grids import Corner
from common.sheets.limits import check_size, check_unpacked_size
from common.sheets.sheet import MEGABYTE

# Cells that only have a style are skipped, as the parser skips them.
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>(?!</)')
# A cell need not say where it is, and its tag may have a prefix. Two patterns are quicker than one.
_UNUSUAL_CELLS = re.compile(rb'<c(?! r="[A-Z]{1,3}\d{1,9}"[^<>/]*/?>)[\s>]'), re.compile(rb":c[\s>]")
_ROW_OR_CELL = re.compile(rb"<(?P<prefix>[\w.-]+:|)(?P<tag>row|c)(?P<attributes>\s[^<>]*?|)(?P<end>/?>)")
_PLACE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{0,3})(\d{1,9})["']""")
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_SHARED_CELL = re.compile(rb"""t=["']s["'][^<>]*>\s*<[\w:]*v>(\d{1,9})""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_LONG_TEXT = 200
_SPARE_CELLS = 100_000
_PACKED_WIDTH = 100


def is_compact(archive: ZipFile) -> bool:
    """Whether the sheets can be parsed as they are. Refuses what cannot be read either way."""
    are_plain, filled, spanned = [], 0, 0
    for name in _sheets(archive):
        rows = columns = 0
        for xml in _pieces(archive, name):
            _check_calculated(xml)
            are_plain.append(not any(pattern.search(xml) for pattern in _UNUSUAL_CELLS))
            if found := _FILLED_CELL.findall(xml):
                columns = max(columns, *(_column(one) + 1 for one in {letters for letters, _row in found}))
                rows = max(rows, *map(int, {row for _letters, row in found}))
                filled += len(found)
                check_size(0, 0, filled)
        spanned += rows * columns
    _check_shared_texts(archive)
    return all(are_plain) and spanned <= 2 * filled + _SPARE_CELLS


class Packed:
    """A copy of a workbook in which the cells follow one another without gaps."""

    def __init__(self, archive: ZipFile) -> None:
        self._rows, self._columns = array("l"), array("l")
        self.file = io.BytesIO()
        sheets = _sheets(archive)
        with ZipFile(self.file, "w", ZIP_DEFLATED, compresslevel=1) as copy:
            for name in dict.fromkeys(archive.namelist()):
                self._row = self._column = -1
                if name in sheets:
                    with copy.open(name, "w") as part:
                        for xml in _pieces(archive, name):
                            part.write(_ROW_OR_CELL.sub(self._moved, xml))
                            check_size(0, 0, len(self._rows))
                elif name.endswith((".xml", ".rels")):
                    copy.writestr(name, archive.read(name))
        self.file.seek(0)

    def origin(self, row: int, column: int) -> Corner:
        """Where the copy's cell stood."""
        position = row * _PACKED_WIDTH + column
        return self._rows[position], self._columns[position]

    def _moved(self, match: re.Match[bytes]) -> bytes:
        prefix, tag, attributes, end = match.groups()
        place = _PLACE.search(attributes)
        if tag == b"row":
            self._row, self._column = int(place[2]) - 1 if place else self._row + 1, -1
            return match[0]
        self._column = _column(place[1]) if place else self._column + 1
        if end == b"/>":
            return b""
        new = xl_rowcol_to_cell_fast(*divmod(len(self._rows), _PACKED_WIDTH)).encode()
        self._rows.append(int(place[2]) - 1 if place else self._row)
        self._columns.append(self._column)
        return b'<%sc r="%s"%s>' % (prefix, new, _PLACE.sub(b"", attributes))


def _sheets(archive: ZipFile) -> list[str]:
    return [name for name in archive.namelist() if "sheets/" in name.lower() and name.endswith(".xml")]


@cache
def _column(letters: bytes) -> int:
    if not letters:
        raise ValueError("A cell's place has no column.")
    return xl_cell_to_rowcol(f"{letters.decode().upper()}1")[1]


def _pieces(archive: ZipFile, name: str) -> Iterator[bytes]:
    """Pieces that end with a row or, where there are none, before a tag."""
    rest = b""
    with archive.open(name) as part:
        while more := part.read(MEGABYTE // 4):
            xml = rest + more
            end = xml.rfind(b"row>") + 4 if b"row>" in xml else max(xml.rfind(b"<"), 0)
            yield xml[:end]
            rest = xml[end:]
    yield rest


def _check_calculated(xml: bytes) -> None:
    """A formula that was saved without its result would read as an empty cell."""
    for formula in _UNCALCULATED.finditer(xml):
        start = xml.rfind(b"<c ", 0, formula.start())
        if start >= 0 and b't="str"' not in xml[start : formula.start()]:
            raise Refusal(
                _("The workbook has formulas that were never calculated. Open it in Excel and save it again.")
            )


def _check_shared_texts(archive: ZipFile) -> None:
    """A text is stored once, but the parser copies it for each cell that has it, as when it was filled down."""
    starts, offset = array("q"), 0
    for name in archive.namelist():
        if name.lower() == "xl/sharedstrings.xml":
            for xml in _pieces(archive, name):
                starts.extend(offset + text.start() for text in _SHARED_TEXT.finditer(xml))
                offset += len(xml)
    lengths = (end - start for start, end in pairwise([*starts, offset]))
    long = {b"%d" % index: length for index, length in enumerate(lengths) if length > _LONG_TEXT}
    size = 0
    for name in _sheets(archive) if long else ():
        for xml in _pieces(archive, name):
            size += sum(long.get(index, 0) for index in _SHARED_CELL.findall(xml))
            check_unpacked_size(size)

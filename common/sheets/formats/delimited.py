"""Reading CSV and TSV as Excel and people save them."""

import csv
import io
import math
import re
from collections import Counter
from functools import lru_cache

from charset_normalizer import CharsetMatch, from_bytes
from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.cells import clean, unescape_formula
from common.sheets.limits import MAX_COLUMNS, check_size
from common.sheets.sheet import Row, Sheet

_ENCODINGS = ["utf_8", "gb18030", "utf_16", "cp1252"]
_MAX_CHAOS = 0.2
# Some systems pad the cells of a CSV file with a tab, so that Excel keeps them as text.
_TAB_BETWEEN_CELLS = re.compile(r"[^,\t\r\n]\t+[^,\t\r\n]")
_SAMPLE_LENGTH = 50_000
_SEPARATOR_LINE = re.compile(r'"?sep=([,;|\t])"?[,;\t]*(\r\n|\r|\n)', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def read_delimited(text: str, name: str) -> Sheet:
    if stated := _SEPARATOR_LINE.match(text):
        # Excel hides this line, so it has no row number.
        return Sheet(name, _rows(text[stated.end() :], stated[1]))
    sample = text[:_SAMPLE_LENGTH]
    delimiters = ",;\t" if _TAB_BETWEEN_CELLS.search(sample) else ",;"
    return Sheet(name, _rows(text, min(delimiters, key=lambda delimiter: _misfit(sample, delimiter))))


def decode(data: bytes) -> str:
    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    match = min(matches, key=_doubt, default=None)
    text = "" if match is None else str(match)
    if match is None or "\0" in text:
        raise Refusal(_("The file is damaged, or is not a spreadsheet. Save it as .xlsx or as CSV in UTF-8."))
    return text.removeprefix("\ufeff")


def _doubt(match: CharsetMatch) -> tuple[bool, int]:
    """Rank by our own order: the library's goes by language, which a few names are too short to show."""
    rank = min(map(_ENCODINGS.index, match.could_be_from_charset))
    return rank > 0 and match.chaos >= _MAX_CHAOS, rank


def _misfit(sample: str, delimiter: str) -> tuple[int, int, int]:
    """Rank by the rows that a delimiter leaves whole, then by those it splits unevenly, then by width."""
    rows = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter, skipinitialspace=True)
    widths = Counter(len(row) for row in rows if row)
    unsplit = widths.pop(1, 0)
    alike, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return unsplit, widths.total() - alike, -width


def _rows(text: str, delimiter: str) -> list[Row]:
    # StringIO would hold a second copy of the text at four bytes a character.
    lines = (line[0] for line in _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    # The cache also makes equal cells share one string.
    cell_text = lru_cache(maxsize=2**17)(lambda cell: clean(unescape_formula(clean(cell))))
    rows = []
    number = width = 0
    try:
        for number, raw in enumerate(reader, start=1):
            if not any(raw):
                continue
            cells = tuple(map(cell_text, raw))
            if not any(cells[MAX_COLUMNS:]):
                cells = cells[:MAX_COLUMNS]
            if any(cells):
                rows.append(Row(number, cells))
                width = max(width, len(cells))  # Shorter rows will be padded.
                check_size(len(rows), width, len(rows) * width)
    except csv.Error as error:
        raise Refusal(
            _("Row %(row)s: A quotation mark is not closed at the end of its cell, or a cell is too long.")
            % {"row": number + 1}
        ) from error
    return rows

"""Recognising a header row, and the sheet that holds it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _
from xlsxwriter.utility import xl_col_to_name

from common.errors import Refusal
from common.sheets.cells import fold, shorten
from common.sheets.sheet import Row, Sheet

MAX_ROWS_ABOVE_HEADER = 100


class Column(NamedTuple):
    """A column as the file has it. It prints as `D (exam)`."""

    position: int
    header: str

    @property
    def letter(self) -> str:
        return xl_col_to_name(self.position)

    def __str__(self) -> str:
        return f"{self.letter} ({shorten(self.header)})" if self.header else self.letter


class Vocabulary:
    """The headers that each key may go by. A key is always one of its own names."""

    def __init__(self, columns: Mapping[str, Iterable[str]]) -> None:
        self.aliases = {key: [str(alias) for alias in aliases] for key, aliases in columns.items()}
        self._keys: dict[str, set[str]] = defaultdict(set)
        for key, aliases in self.aliases.items():
            for name in filter(None, map(fold, [key, *aliases])):
                self._keys[name].add(key)

    def keys_of(self, header: str) -> set[str]:
        return {header} if header in self.aliases else self._keys.get(fold(header), set())

    def match(self, row: Row) -> dict[str, list[Column]]:
        """Every column that fits each key, if this row were the header."""
        found = defaultdict(list)
        for position, text in enumerate(row.cells):
            for key in self.keys_of(text):
                found[key].append(Column(position, text))
        return dict(found)

    def describe(self, key: str) -> str:
        return " / ".join(map(shorten, dict.fromkeys([key, *self.aliases[key][:2]])))


class Header(NamedTuple):
    sheet: Sheet
    offset: int
    matches: dict[str, list[Column]]

    @property
    def row(self) -> Row:
        return self.sheet.rows[self.offset]


def places(matches: Mapping[str, list[Column]]) -> set[tuple[str, int]]:
    """Where each key stands, however its header is spelled."""
    return {(key, column.position) for key, columns in matches.items() for column in columns}


def find_header(sheets: Sequence[Sheet], vocabulary: Vocabulary, required: Collection[str]) -> Header:
    best = [_best_header(sheet, vocabulary, required) for sheet in sheets]
    fitting = [header for header in best if all(key in header.matches for key in required)]
    if not fitting:
        nearest = max(best, key=lambda header: _fit(header, required))
        raise _missing_columns(nearest, vocabulary, required, name_sheet=len(sheets) > 1)
    filled = [header for header in fitting if header.row is not header.sheet.rows[-1]]
    if not filled:
        raise Refusal(_("The file has a header, but no rows under it."))
    if len(filled) > 1:
        raise Refusal(
            _("More than one sheet has these columns: %(sheets)s. Keep one, or put their rows together.")
            % {"sheets": ", ".join(header.sheet.name for header in filled)}
        )
    return filled[0]


def _fit(header: Header, required: Collection[str]) -> tuple[int, int]:
    return sum(key in header.matches for key in required), len(header.matches)


def _best_header(sheet: Sheet, vocabulary: Vocabulary, required: Collection[str]) -> Header:
    """The first row with the required columns, else the row that comes nearest."""
    top = sheet.rows[: MAX_ROWS_ABOVE_HEADER + 1]
    candidates = [Header(sheet, offset, vocabulary.match(row)) for offset, row in enumerate(top)]
    for offset, header in enumerate(candidates):
        if all(key in header.matches for key in required):
            # In a header of two merged rows both can fit, and the lower one is the more exact.
            return max(candidates[offset : offset + 2], key=lambda row: _fit(row, required))
    return max(candidates, key=lambda row: _fit(row, required))


def _missing_columns(
    nearest: Header, vocabulary: Vocabulary, required: Collection[str], *, name_sheet: bool
) -> Refusal:
    values = {
        "columns": ", ".join(vocabulary.describe(key) for key in required if key not in nearest.matches),
        "row": nearest.row.number,
        "sheet": nearest.sheet.name,
    }
    if not nearest.matches:
        return Refusal(_("No header row was found. The file needs these columns: %(columns)s.") % values)
    if name_sheet:
        return Refusal(_("Sheet “%(sheet)s”, row %(row)s: These columns are missing: %(columns)s.") % values)
    return Refusal(_("Row %(row)s: These columns are missing: %(columns)s.") % values)

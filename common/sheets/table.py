"""Finding the one table in a file's sheets."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.cells import shorten
from common.sheets.faults import Fault, Faults
from common.sheets.headers import Column, Header, Vocabulary, find_header, places
from common.sheets.sheet import Row, Sheet


@dataclass(frozen=True)
class Table:
    """Iterating gives `(row number, {key: text})`."""

    header: Row
    columns: dict[str, Column]
    """The columns that the file has, by key, in its order."""
    rows: list[Row]

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        positions = [(key, column.position) for key, column in self.columns.items()]
        for number, cells in self.rows:
            yield number, {key: cells[position] for key, position in positions}

    @property
    def headers(self) -> list[str]:
        return [column.header for column in self.columns.values()]


def find_whole_table(sheets: Sequence[Sheet], names: Collection[str]) -> Table:
    """Find the table whose header has these names, and keep every column that is not empty.

    The named columns have `names` as their keys, and the others their own headers. One with no header has
    its letter in brackets, as `(A)`.
    """
    vocabulary = Vocabulary(dict.fromkeys(names, ()))
    header = find_header(sheets, vocabulary, names)
    rows = _body(header, vocabulary, names)
    matches = defaultdict(list, header.matches)
    named = {column for columns in matches.values() for column in columns}
    for position, text in enumerate(header.row.cells):
        column = Column(position, text)
        if column not in named and (text or any(row.cells[position] for row in rows)):
            matches[text or f"({column.letter})"].append(column)
    return Table(header.row, _one_column_each(matches, header.row.number), rows)


def _one_column_each(matches: Mapping[str, list[Column]], row: int) -> dict[str, Column]:
    faults = Faults({})
    keys: dict[Column, str] = {}
    for key, columns in matches.items():
        if len(columns) > 1:
            cause = _("More than one column could be “%(name)s”: %(columns)s. Rename or delete all but one.")
            faults.add(row, None, cause % {"name": shorten(key), "columns": ", ".join(map(str, columns))})
        elif (other := keys.setdefault(columns[0], key)) != key:
            cause = _("This column could be “%(first)s” or “%(second)s”. Give it one of those names.")
            first, second = sorted([key, other])
            faults.found.append(Fault(row, columns[0], cause % {"first": first, "second": second}))
    faults.raise_if_any()
    return {keys[column]: column for column in sorted(keys)}


def _body(header: Header, vocabulary: Vocabulary, required: Collection[str]) -> list[Row]:
    """The rows under the header, each at least as wide as it, without repeats of the header."""
    faults = Faults({})
    rows = _without_headers(header, vocabulary, required, faults)
    faults.found += overfull_rows(header.row, rows)
    faults.raise_if_any()
    if not rows:
        raise Refusal(_("The file has a header, but no rows under it."))
    return padded(rows, len(header.row.cells))


def overfull_rows(header: Row, rows: Sequence[Row]) -> Iterator[Fault]:
    named_width = max(position for position, text in enumerate(header.cells, start=1) if text)
    # An unquoted comma can push an empty last cell out. Only a delimiter that ends every row is harmless.
    usual_width = max(len(header.cells), min((len(row.cells) for row in rows), default=0))
    for number, cells in rows:
        if len(cells) > usual_width or any(cells[named_width:]):
            extra = next((at for at in range(named_width, len(cells)) if cells[at]), usual_width)
            cause = _(
                "The row has more cells than the header. Give this column a header, "
                "or look for a comma that has split a cell in two."
            )
            yield Fault(number, Column(extra, ""), cause)


def padded(rows: Iterable[Row], width: int) -> list[Row]:
    return [
        row if len(row.cells) >= width else Row(row.number, row.cells + ("",) * (width - len(row.cells)))
        for row in rows
    ]


def _without_headers(
    header: Header, vocabulary: Vocabulary, required: Collection[str], faults: Faults
) -> list[Row]:
    # Where columns are headed 1, 2, 3, a row of answers can spell the header.
    keys_of = lru_cache(maxsize=2**17)(lambda text: not text.isdigit() and vocabulary.keys_of(text))
    layout = places(header.matches)
    # Matching every cell would be slow, so a few columns decide which rows are worth it.
    probes = [header.matches[key][0].position for key in required][:3]
    rows = []
    for row in header.sheet.rows[header.offset + 1 :]:
        if any(keys_of(row.cells[position]) for position in probes if position < len(row.cells)):
            matches = vocabulary.match(row)
            if places(matches) == layout:
                continue
            if all(key in matches for key in required):
                cause = _("This looks like a second header, with other columns. Keep one table to a file.")
                faults.add(row.number, None, cause)
        rows.append(row)
    return rows

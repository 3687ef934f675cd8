"""Finding a sheet's header, which may take two rows, and its blocks of columns side by side."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from common.sheets.headers import MAX_ROWS_ABOVE_HEADER, Column, places
from common.sheets.sheet import Row
from imports.layout.details import LABEL, details_in
from imports.layout.names import PERSON_KEYS, Matches, Names

_WEIGHT = re.compile(r"[(（]?占?\d{1,3}(\.\d+)?[%％][)）]?")


class Header(NamedTuple):
    start: int  # Among the sheet's rows.
    end: int
    row: Row
    matches: Matches


def first_header(rows: Sequence[Row], names: Names) -> tuple[Header, list[str]]:
    """The header and the keys that it lacks. If it lacks any, it is only the row that comes nearest."""
    candidates = []
    details: set[str] = set()
    for offset, row in enumerate(rows[: MAX_ROWS_ABOVE_HEADER + 1]):
        header = header_at(rows, offset, names)
        missing = names.missing(header.matches, details)
        has_records = any(not names.fields[key].is_detail for key in header.matches)
        if has_records and not missing:
            return header, []
        nearness = (has_records, -len(missing), len(header.matches)) if header.matches else ()
        candidates.append((nearness, sum(map(bool, row.cells)), -offset, header, missing))
        details |= details_in(rows[max(offset - 1, 0) : offset + 1], names).keys()
    *_rank, header, missing = max(candidates)
    return header, missing


def header_at(rows: Sequence[Row], offset: int, names: Names) -> Header:
    upper = rows[offset]
    single = Header(offset, offset + 1, upper, names.match(upper.cells))
    if offset + 1 == len(rows) or not (cells := _joined(upper.cells, rows[offset + 1].cells, names)):
        return single
    lower, matches = rows[offset + 1], names.match(cells)
    # A title or a line of details above a whole header is no part of it.
    if names.missing(single.matches) and places(matches) == places(names.match(lower.cells)):
        return single
    return Header(offset, offset + 2, Row(lower.number, cells), matches)


def _joined(upper: tuple[str, ...], lower: Sequence[str], names: Names) -> tuple[str, ...]:
    """The header that two rows make together, or nothing if the lower one is not part of a header."""
    if not any(names.knows(text) or _WEIGHT.fullmatch(text) for text in lower):
        return ()
    if any(LABEL.match(text) and names.knows(re.split("[:：]", text)[0]) for text in upper):
        return ()
    cells, group, is_subheader = [], "", False
    for above, below in zip_longest(upper, lower, fillvalue=""):
        group = above or group
        if not below or below == above:
            cells.append(above)
        elif names.knows(group + below) or names.knows(below):
            cells.append(group + below if names.knows(group + below) else below)
            is_subheader = True
        elif names.knows(above) and above not in upper[: len(cells)][-1:] + upper[len(cells) + 1 :][:1]:
            return ()  # A value under a column's own header, which no neighbour shares as a group's.
        else:
            cells.append(below)
    return tuple(cells) if is_subheader else ()


def side_by_side(matches: Matches, names: Names) -> list[dict[str, Column]] | None:
    """The columns of each block from left to right, or None if columns are doubled in any other way."""
    count = max(map(len, matches.values()))
    repeated = {key: columns for key, columns in matches.items() if len(columns) > 1}
    shared = {key: columns[0] for key, columns in matches.items() if key not in repeated}
    if not repeated:
        return [shared]
    if (
        len(repeated) < 2
        or repeated.keys().isdisjoint(PERSON_KEYS)
        or any(len(columns) != count for columns in repeated.values())
        or not all(names.fields[key].is_detail for key in shared)
    ):
        return None
    blocks = [{key: columns[nth] for key, columns in repeated.items()} for nth in range(count)]
    if any(max(left.values()) > min(right.values()) for left, right in pairwise(blocks)):
        return None
    return [shared | block for block in blocks]

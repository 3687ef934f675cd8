"""What stands above a table and holds for all its rows, such as 选课号：C101-01."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from common.sheets.headers import LABEL
from common.sheets.sheet import Column, Detail, Row
from imports.layout.names import FieldNames

_IN_BRACKETS = re.compile(r"[(（]([^()（）]{1,20}[:：][^()（）]*)[)）]")  # As in 成绩单（选课号：C101-01）.
_OF_THE_SENDER = ("单位", "部门")  # Above a table, these say who issued it.


def details_in(rows: Sequence[Row], names: FieldNames) -> dict[str, Detail]:
    """The details in these rows, by key. Of two labels the more exact counts, and of equal ones the later."""
    found: dict[str, Detail] = {}
    for offset, row in enumerate(rows):
        # Of a longer table, no one row holds for all.
        is_last = offset == len(rows) - 1 or bool(LABEL.match(next(filter(None, rows[offset + 1].cells))))
        headed = _under_labels(rows[offset - 1], row, names) if offset and is_last else []
        if headed:
            found = {key: one for key, one in found.items() if one.row != rows[offset - 1].number}
        for label, position, text in headed or _labelled(row, names):
            if not names.knows(label):
                label = label.strip().rpartition(" ")[2]  # A title may stand before it.
            rank, keys = names.meaning("" if label in _OF_THE_SENDER else label)
            for key in keys:
                is_outranked = key in found and names.meaning(found[key].column.header).rank < rank
                if text and names.fields[key].is_detail and not is_outranked:
                    found[key] = Detail(text, row.number, Column(position, label))
    return found


def _under_labels(upper: Row, lower: Row, names: FieldNames) -> list[tuple[str, int, str]]:
    """Details may be a small table of their own, with a row of labels over one row of values."""
    labels = [(at, text) for at, text in enumerate(upper.cells) if names.knows(text)]
    keys = [names.meaning(text).keys for _at, text in labels]
    if (
        len(set(keys)) < 2
        or not all(names.fields[key].is_detail for some in keys for key in some)
        or any(names.knows(text) or LABEL.match(text) for text in lower.cells)
        or not all(at < len(lower.cells) and lower.cells[at] for at, _text in labels)
    ):
        return []
    return [(text, at, lower.cells[at]) for at, text in labels]


def _labelled(row: Row, names: FieldNames) -> Iterator[tuple[str, int, str]]:
    # A merged cell has its text in every column that it covers.
    runs = [next(run) for text, run in groupby(enumerate(row.cells), key=lambda cell: cell[1]) if text]
    for (position, text), (next_position, following) in zip(runs, [*runs[1:], (0, "")], strict=True):
        text = _IN_BRACKETS.sub(r" \1 ", text)
        labels = list(LABEL.finditer(text))
        pairs = [
            (label[1] or label[2], text[label.end() : end].strip().rstrip(",，;；"))
            for label, end in zip(labels, [*(label.start() for label in labels[1:]), None], strict=False)
        ]
        *whole, (last_label, last_text) = pairs or [(text, "")]
        yield from ((label, position, value) for label, value in whole)
        if last_text:
            yield last_label, position, last_text
        elif not LABEL.match(following) and not names.knows(following):
            yield last_label, next_position, following

"""Gathering everything that is wrong with a file, so that it can be corrected in one go."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.sheet import Column, Table

MAX_SHOWN = 50

Item = TypeVar("Item")
Parsed = TypeVar("Parsed")


class Fault(NamedTuple):
    row: int
    column: Column | None
    cause: str
    sheet: str = ""

    def __str__(self) -> str:
        values = {"row": self.row, "column": self.column, "cause": self.cause}
        if self.column is None:
            return _("Row %(row)s: %(cause)s") % values
        return _("Row %(row)s, column %(column)s: %(cause)s") % values


class Place(NamedTuple):
    """Where a record stands: in which of a file's tables, and under which row number."""

    table: int
    number: int


class Faults:
    """The faults of a file's tables, noted by a record's place and its column's key."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = tables
        self.found: list[Fault] = []

    def add(self, row: Place, key: str | None, cause: object) -> None:
        self.found.append(self.locate(row, key, cause))

    def locate(self, row: Place, key: str | None, cause: object) -> Fault:
        """The fault at its cell. With no key, or the key of a column that the file lacks, it is the whole row's."""
        table = self.tables[row.table]
        if detail := table.details.get(key or ""):
            return Fault(detail.row, detail.column, str(cause), table.sheet)
        return Fault(row.number, table.columns.get(key or ""), str(cause), table.sheet)

    def parse(self, row: Place, key: str, parser: Callable[[str], Parsed], text: str) -> Parsed | None:
        """Return `parser(text)`, or note its refusal and return None."""
        try:
            return parser(text)
        except Refusal as refusal:
            self.add(row, key, refusal)
            return None

    def raise_if_any(self) -> None:
        refuse_any(self.found)


def in_order(faults: Iterable[Fault]) -> list[Fault]:
    return sorted(
        dict.fromkeys(faults),
        key=lambda fault: (fault.sheet, fault.row, fault.column.position if fault.column else -1),
    )


def refuse_any(faults: Sequence[Fault]) -> None:
    if faults:
        raise Refusal(*first_lines(in_order(faults)))


def first_lines(items: Sequence[Item], word: Callable[[Item], str] = str) -> list[str]:
    lines = [word(item) for item in items[:MAX_SHOWN]]
    if len(items) > MAX_SHOWN:
        lines.append(_("… and %(count)s more.") % {"count": len(items) - MAX_SHOWN})
    return lines

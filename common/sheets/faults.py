"""Gathering everything that is wrong with a file, so that it can be corrected in one go."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.headers import Column

MAX_SHOWN = 50

Item = TypeVar("Item")
Parsed = TypeVar("Parsed")
Where = TypeVar("Where")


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


class FaultLog(ABC, Generic[Where]):
    """Faults, noted by where a record stands and by its column's key."""

    def __init__(self) -> None:
        self.found: list[Fault] = []

    def __len__(self) -> int:
        return len(self.found)

    @abstractmethod
    def add(self, row: Where, key: str | None, cause: object) -> None:
        """Note a fault. With no key, or the key of a column that the file lacks, it is the whole row's."""

    def parse(self, row: Where, key: str, parser: Callable[[str], Parsed], text: str) -> Parsed | None:
        """Return `parser(text)`, or note its refusal and return None."""
        try:
            return parser(text)
        except Refusal as refusal:
            self.add(row, key, refusal)
            return None

    def in_order(self) -> list[Fault]:
        return sorted(
            dict.fromkeys(self.found),
            key=lambda fault: (fault.sheet, fault.row, fault.column.position if fault.column else -1),
        )


class Faults(FaultLog[int]):
    """The faults of one table: `Faults(table.columns)`."""

    def __init__(self, columns: Mapping[str, Column]) -> None:
        super().__init__()
        self.columns = columns

    def add(self, row: int, key: str | None, cause: object) -> None:
        self.found.append(Fault(row, None if key is None else self.columns.get(key), str(cause)))

    def raise_if_any(self) -> None:
        if self.found:
            raise Refusal(*first_lines(self.in_order()))


def first_lines(items: Sequence[Item], word: Callable[[Item], str] = str) -> list[str]:
    lines = [word(item) for item in items[:MAX_SHOWN]]
    if len(items) > MAX_SHOWN:
        lines.append(_("… and %(count)s more.") % {"count": len(items) - MAX_SHOWN})
    return lines

"""Gathering everything that is wrong with a file, so that it can be corrected in one go."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, TypeVar

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.headers import Column

MAX_SHOWN = 50

Parsed = TypeVar("Parsed")


class Fault(NamedTuple):
    row: int
    column: Column | None
    cause: str

    def __str__(self) -> str:
        values = {"row": self.row, "column": self.column, "cause": self.cause}
        if self.column is None:
            return _("Row %(row)s: %(cause)s") % values
        return _("Row %(row)s, column %(column)s: %(cause)s") % values


class Faults:
    """The faults of one table: `Faults(table.columns)`."""

    def __init__(self, columns: Mapping[str, Column]) -> None:
        self.columns = columns
        self.found: list[Fault] = []

    def __len__(self) -> int:
        return len(self.found)

    def add(self, row: int, key: str | None, cause: object) -> None:
        """Note a fault. With no key, or the key of a column that the file lacks, it is the whole row's."""
        self.found.append(Fault(row, None if key is None else self.columns.get(key), str(cause)))

    def parse(self, row: int, key: str, parser: Callable[[str], Parsed], text: str) -> Parsed | None:
        """Return `parser(text)`, or note its refusal and return None."""
        try:
            return parser(text)
        except Refusal as refusal:
            self.add(row, key, refusal)
            return None

    def raise_if_any(self) -> None:
        if not self.found:
            return
        in_order = sorted(
            self.found, key=lambda fault: (fault.row, fault.column.position if fault.column else -1)
        )
        lines = [str(fault) for fault in in_order[:MAX_SHOWN]]
        if len(in_order) > MAX_SHOWN:
            lines.append(_("… and %(count)s more.") % {"count": len(in_order) - MAX_SHOWN})
        raise Refusal(*lines)

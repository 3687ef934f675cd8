"""What the readers of all formats share: a cell's value as text, and a grid with merged cells as a sheet."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.cells import clean
from common.sheets.limits import check_size
from common.sheets.sheet import Row, Sheet

Corner = tuple[int, int]
Merge = tuple[Corner, Corner]  # Top left and bottom right, counted from 0.


def password_refusal() -> Refusal:
    return Refusal(_("The file is protected by a password. Save a copy without one."))


def damage_refusal() -> Refusal:
    return Refusal(_("The workbook is damaged or incomplete. Save or download it again."))


def cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        # Excel keeps 15 digits. A longer number stays in scientific form, so it cannot pass for an id.
        text = f"{value + 0:.15G}"
        return f"{Decimal(text):f}" if "E-" in text and abs(value) > 1e-20 else text
    return clean(str(value))


class Grid:
    """A sheet on its way in. Only filled rows are kept, so a stray cell far from the table costs nothing."""

    def __init__(self, name: str, earlier: Sequence[Sheet]) -> None:
        self.name = name
        self.merges: list[Merge] = []
        self._rows: dict[int, tuple[str, ...]] = {}
        self._width = 0
        self._earlier_cells = sum(len(one.rows) * len(one.rows[0].cells) for one in earlier if one.rows)

    def put(self, row: int, cells: tuple[str, ...]) -> None:
        """A row, counted from 0, with its cells from column A on."""
        if not any(cells):
            return
        if any(cells[self._width :]):
            self._width = max(position for position, text in enumerate(cells, start=1) if text)
        self._rows[row] = cells[: self._width]
        check_size(len(self._rows), self._width, self._earlier_cells + len(self._rows) * self._width)

    def put_cell(self, row: int, column: int, text: str) -> None:
        check_size(0, column + 1, 0)
        self._fill(row, column, (text,))

    def sheet(self) -> Sheet:
        self._fill_merges()
        rows = [
            Row(row + 1, cells + ("",) * (self._width - len(cells)))
            for row in sorted(self._rows)
            if any(cells := self._rows.pop(row))
        ]
        return Sheet(self.name, rows)

    def _fill(self, row: int, left: int, texts: tuple[str, ...]) -> None:
        cells = self._rows.pop(row, ())
        self.put(row, cells[:left] + ("",) * (left - len(cells)) + texts + cells[left + len(texts) :])

    def _fill_merges(self) -> None:
        """Copy each merge's top-left cell over it.

        A row of nothing but cells merged sideways is a title or a signature line. It stays as it is: spread
        over every column, it could pass for a complete record.
        """
        last = max(self._rows, default=-1)
        sideways, continued = defaultdict(set), set[int]()
        for (top, left), (bottom, right) in self.merges:
            if right > left:
                sideways[top].add(left)
            else:
                check_size(height := min(bottom, last) + 1 - top, 0, 0)
                continued.update(filter(self._rows.__contains__, range(top, top + height)))
        for (top, left), (bottom, right) in self.merges:
            cells = self._rows.get(top, ())
            if not any(cells[left : left + 1]):
                continue
            if top not in continued and all(at in sideways[top] for at, text in enumerate(cells) if text):
                continue
            filling = (cells[left],) * (min(right + 1, self._width) - left)
            for row in range(top, min(bottom, last) + 1):
                self._fill(row, left, filling)

"""What the readers of all formats share: a cell's value as text, and a grid with merged cells as a sheet."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.cells import clean
from common.sheets.sheet import Row, Sheet

Grid = list[tuple[str, ...]]
Corner = tuple[int, int]
Merge = tuple[Corner, Corner]  # Top left and bottom right, counted from 0.


def password_refusal() -> Refusal:
    return Refusal(_("The file is protected by a password. Save a copy without one."))


def damage_refusal() -> Refusal:
    return Refusal(_("The workbook is damaged or incomplete. Save or download it again."))


def as_sheet(name: str, grid: Grid, merges: Sequence[Merge]) -> Sheet:
    width = max(map(len, grid), default=0)
    grid = [cells + ("",) * (width - len(cells)) if cells or merges else cells for cells in grid]
    _fill_merges(grid, merges)
    return Sheet(name, [Row(number, cells) for number, cells in enumerate(grid, start=1) if any(cells)])


def cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        # Excel keeps 15 digits. A longer number stays in scientific form, so it cannot pass for an id.
        text = f"{value + 0:.15G}"
        return f"{Decimal(text):f}" if "E-" in text and abs(value) > 1e-20 else text
    return clean(str(value))


def _fill_merges(grid: Grid, merges: Sequence[Merge]) -> None:
    """Copy each merge's top-left cell over it.

    A row of nothing but cells merged sideways is a title or a signature line. It stays as it is: spread
    over every column, it could pass for a complete record.
    """
    sideways = defaultdict(set)
    for (top, left), (_bottom, right) in merges:
        if right > left:
            sideways[top].add(left)
    continued = {
        row
        for (top, left), (bottom, right) in merges
        if left == right
        for row in range(top, min(bottom + 1, len(grid)))
    }
    for (top, left), (bottom, right) in merges:
        if top >= len(grid) or left >= len(grid[top]):
            continue
        if top not in continued and all(
            index in sideways[top] for index, text in enumerate(grid[top]) if text
        ):
            continue
        filling = (grid[top][left],) * (min(right + 1, len(grid[top])) - left)
        for row in range(top, min(bottom + 1, len(grid))):
            grid[row] = grid[row][:left] + filling + grid[row][left + len(filling) :]

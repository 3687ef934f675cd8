"""Reading a column of cells as numbers or as categories. None and empty text are blank."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nnmodel.engine.arrays import Flags, Floats
from nnmodel.engine.errors import EngineError, Reason

Cells: TypeAlias = Sequence[Any] | NDArray[Any]
Columns: TypeAlias = Mapping[str, Cells]
# Columns once read: floats with NaN for a blank, or strings with "" for a blank.
Table: TypeAlias = dict[str, NDArray[Any]]

# Far beyond any rating, and small enough that sums of squares cannot overflow.
LARGEST_NUMBER = 1e30


def read_numbers(name: str, cells: Cells) -> Floats:
    """(samples,), with NaN for a blank. A NaN is a fault, unless the cells are already such an array."""
    if _is_read(cells):
        return np.asarray(cells, np.float64)
    numbers = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells):
        number = _as_number(cell)
        if number is None:
            if _as_text(cell):
                raise EngineError(Reason.NOT_A_NUMBER, name, row)
        elif abs(number) <= LARGEST_NUMBER:
            numbers[row] = number
        else:
            raise EngineError(Reason.NOT_FINITE, name, row)
    return numbers


def read_categories(cells: Cells) -> NDArray[np.object_]:
    return np.array([_as_text(cell) for cell in cells], dtype=object)


def read_column(name: str, cells: Cells) -> NDArray[Any]:
    """A column that is mostly numbers must be all numbers, so that one typo cannot make it categories."""
    if _is_read(cells):
        return read_numbers(name, cells)
    numbers = sum(_as_number(cell) is not None for cell in cells)
    if 2 * numbers > len(cells) or 2 * numbers > sum(bool(_as_text(cell)) for cell in cells):
        return read_numbers(name, cells)
    return read_categories(cells)


def is_numeric(values: NDArray[Any]) -> bool:
    return values.dtype.kind == "f"


def blanks(values: NDArray[Any]) -> Flags:
    return np.isnan(values) if is_numeric(values) else values == ""


def take_rows(table: Table, rows: Flags) -> Table:
    return {name: values[rows] for name, values in table.items()}


def require_equal_lengths(*columns: Cells) -> None:
    if len({len(cells) for cells in columns}) > 1:
        raise ValueError("Every column needs one cell for each sample.")


def _is_read(cells: Cells) -> bool:
    return isinstance(cells, np.ndarray) and is_numeric(cells) and not (abs(cells) > LARGEST_NUMBER).any()


def _as_number(cell: Any) -> float | None:
    try:
        return float(cell)
    except OverflowError:
        return math.inf
    except (TypeError, ValueError):
        return None


def _as_text(cell: Any) -> str:
    if cell is None:
        return ""
    # A spreadsheet gives 2.0 where a CSV file gives "2".
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell).strip()

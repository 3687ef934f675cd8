"""What every file format is read into."""

from dataclasses import dataclass
from typing import NamedTuple

MEGABYTE = 1024 * 1024


class Row(NamedTuple):
    """Trimmed text from column A on, under the row number that Excel shows."""

    number: int
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Sheet:
    """The rows of one sheet, without its empty ones."""

    name: str
    rows: list[Row]

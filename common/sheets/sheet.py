"""What every file format is read into, and how large it may be."""

from dataclasses import dataclass
from typing import NamedTuple

from django.utils.translation import gettext as _

from common.errors import Refusal

MEGABYTE = 1024 * 1024
MAX_FILE_BYTES = 200 * MEGABYTE
MAX_UNPACKED_BYTES = 1000 * MEGABYTE
MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
MAX_CELLS = 25_000_000


class Row(NamedTuple):
    """Trimmed text from column A on, under the row number that Excel shows."""

    number: int
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Sheet:
    """The rows of one sheet, without its empty ones."""

    name: str
    rows: list[Row]


def check_size(rows: int, columns: int, cells: int) -> None:
    if rows > MAX_ROWS:
        raise Refusal(_("The file has more than %(limit)s rows. Split it up.") % {"limit": f"{MAX_ROWS:,}"})
    if columns > MAX_COLUMNS:
        raise Refusal(
            _("The file has more than %(limit)s columns. Delete those that are not needed.")
            % {"limit": MAX_COLUMNS}
        )
    if cells > MAX_CELLS:
        raise Refusal(_("The file has more than %(limit)s cells. Split it up.") % {"limit": f"{MAX_CELLS:,}"})

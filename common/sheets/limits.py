"""How large a file and its tables may be. Empty rows, and empty columns at the right, never count."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.sheet import MEGABYTE

MAX_COLUMNS = 500


class TooLarge(Refusal):
    """A refusal that splitting the file would cure."""


class Limits(NamedTuple):
    file_bytes: int
    unpacked_bytes: int
    rows: int
    cells: int


WIDEST = Limits(200 * MEGABYTE, 1000 * MEGABYTE, 1_000_000, 25_000_000)
# What a web worker can read and stay under 200 MB.
IN_REQUEST = Limits(10 * MEGABYTE, 30 * MEGABYTE, 50_000, 800_000)
_present = ContextVar("limits", default=WIDEST)
present = _present.get


@contextmanager
def within(limits: Limits) -> Iterator[None]:
    """Read under narrower limits, in a process with less memory to spare than a command or a job has."""
    token = _present.set(limits)
    try:
        yield
    finally:
        _present.reset(token)


def check_file_size(size: int) -> None:
    """Refuse a file by its size alone, before it is loaded."""
    if size > (limit := present().file_bytes):
        raise TooLarge(_("The file is larger than %(limit)s MB. Split it up.") % {"limit": limit // MEGABYTE})


def check_unpacked_size(size: int) -> None:
    if size > (limit := present().unpacked_bytes):
        raise TooLarge(
            _("The workbook unpacks to more than %(limit)s MB. Split it up.") % {"limit": limit // MEGABYTE}
        )


def check_size(rows: int, columns: int, cells: int) -> None:
    limits = present()
    if columns > MAX_COLUMNS:
        raise Refusal(
            _("The file has more than %(limit)s columns. Delete those that are not needed.")
            % {"limit": MAX_COLUMNS}
        )
    if rows > limits.rows:
        raise TooLarge(
            _("The file has more than %(limit)s rows. Split it up.") % {"limit": f"{limits.rows:,}"}
        )
    if cells > limits.cells:
        raise TooLarge(
            _("The file has more than %(limit)s cells. Split it up.") % {"limit": f"{limits.cells:,}"}
        )

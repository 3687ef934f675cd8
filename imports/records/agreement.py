"""What a file's rows say about each person, course or section, which must not contradict itself."""

from collections import defaultdict
from typing import Any

from django.utils.translation import gettext as _

from common.sheets.cells import fold, shorten
from common.sheets.faults import Place
from imports.records.faults import ImportFaults


class Agreement:
    """Keeps the first value given for each code and column. An empty cell says nothing."""

    def __init__(self, faults: ImportFaults) -> None:
        self._faults = faults
        self._first: defaultdict[str, dict[str, tuple[str, Place]]] = defaultdict(dict)

    def note(self, row: Place, code: str, key: str, value: Any, column_key: str = "") -> None:
        """`column_key` is the column to blame, where that is not `key`."""
        if not value:
            return
        first, first_row = self._first[key].setdefault(code, (value, row))
        if first != value and fold(first) != fold(value):
            values = {"code": code, "first": shorten(first), "second": shorten(value)}
            values["row"] = self._faults.row_name(first_row)
            self._faults.add(row, column_key or key, _contradiction(key) % values)

    def value(self, code: str, key: str) -> str:
        return self._first[key].get(code, ("",))[0]


def _contradiction(key: str) -> str:
    if key == "name":
        return _("The ID %(code)s has two names: “%(first)s” in row %(row)s, and “%(second)s” here.")
    if key == "course_code":
        return _("The section %(code)s has two courses: %(first)s in row %(row)s, and %(second)s here.")
    return _(
        "%(code)s has two different values in this column: “%(first)s” in row %(row)s, and “%(second)s” here."
    )

"""A template's example rows, which must never become records."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.faults import Place
from common.sheets.sheet import Table
from imports.layout.non_data_rows import IDENTIFYING
from imports.records.faults import ImportFaults
from imports.upload import count_note

MARK = "EXAMPLE-"  # Every ID and code in an example row begins with it.


class OnlyExamples(Refusal):
    def __init__(self) -> None:
        super().__init__(_("The file holds only the template's example rows, which are never imported."))


def leave_out(tables: Sequence[Table], faults: ImportFaults) -> list[str]:
    """Take the examples out of the tables, and return a note if there were any."""
    count = 0
    for index, table in enumerate(tables):
        keys = [key for key in (*IDENTIFYING, "course_code", "rater_id", "club") if key in table.columns]
        if not any(MARK in "".join(table.cells(key)) for key in keys):
            continue
        kept = []
        for row in table.rows:
            codes = {key: code for key in keys if (code := row.cells[table.columns[key].position])}
            marked = [key for key, code in codes.items() if code.startswith(MARK)]
            if not marked:
                kept.append(row)
            elif len(marked) < len(codes):
                cause = _("This is still the template's example. Replace it, or delete the row.")
                faults.add(Place(index, row.number), marked[0], cause)
        count += len(table.rows) - len(kept)
        table.rows = kept
    if not faults.found and not any(table.rows for table in tables):
        raise OnlyExamples
    return count_note(_("The template's example rows were left out: %(count)d."), count)

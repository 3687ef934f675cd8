"""缺考 or 缓考 in a column of remarks, beside a mark that is empty or 0."""

from collections import defaultdict

from django.utils.translation import gettext as _

from campus.marks.cells import status_in
from campus.marks.words import STATUS_WORDS
from common.sheets.cells import shorten
from common.sheets.faults import Place
from common.sheets.sheet import Table
from imports.records.reader import RecordReader
from imports.upload import Clarification, yes_or_no


class Remarks:
    def __init__(self, reader: RecordReader) -> None:
        self._faults = reader.faults
        by_header = defaultdict(list)
        for table in reader.tables:
            by_header[table.sheet, table.header.number].append(table)
        self._found: dict[Place, tuple[str, str]] = {}
        for index, table in enumerate(reader.tables):
            for position in _unread_columns(table, by_header[table.sheet, table.header.number]):
                for number, cells in table.rows:
                    if not cells[position].isdigit() and (word := status_in(cells[position])):
                        self._found[Place(index, number)] = word, table.header.cells[position]

    def status(self, row: Place, key: str, marks: tuple[str, ...]) -> str:
        """The word that takes the place of the mark under `key`, if the sender says that it does."""
        if row not in self._found or not STATUS_WORDS.keys().isdisjoint(marks):
            return ""
        word, header = self._found[row]
        text = _("The column “%(column)s” says %(word)s here. Do such words take the place of the mark?")
        values = {"column": shorten(header), "word": word}
        question = Clarification("remarks", shorten(header), text % values, yes_or_no())
        return word if self._faults.ask(row, key, question) == "yes" else ""


def _unread_columns(table: Table, side_by_side: list[Table]) -> list[int]:
    """Each table has the columns from its own students' IDs to those of the next."""
    starts = sorted({one.columns["student_id"].position for one in side_by_side})
    own = table.columns["student_id"].position
    end = next((start for start in starts if start > own), len(table.header.cells))
    read = {column.position for one in side_by_side for column in one.columns.values()}
    return [at for at in range(0 if own == starts[0] else own, end) if at not in read]

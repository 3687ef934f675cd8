"""What keeps a file from being imported: faults to correct, and questions that only its sender can answer."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.faults import Fault, Faults, Place, first_lines, in_order
from common.sheets.sheet import Table
from imports.upload import Question, Upload

_OPTION = re.compile(r" ?[(（]--[a-z-]+[)）]")


def without_options(advice: str) -> str:
    """Advice names the command's option in brackets, as in “Choose one (--sheet)”. Pages and the API have none."""
    return _OPTION.sub("", advice)


class FileFaults(Refusal):
    def __init__(self, faults: Sequence[Fault], questions: Sequence[Question], *, name_sheets: bool) -> None:
        self.faults, self.questions = faults, questions
        self._fault_lines = first_lines(faults, partial(_worded, name_sheet=name_sheets))
        super().__init__(*self.lines(str))

    def lines(self, word_question: Callable[[Question], str]) -> list[str]:
        return [*self._fault_lines, *first_lines(self.questions, word_question)]


def _worded(fault: Fault, *, name_sheet: bool) -> str:
    return (
        _("Sheet “%(sheet)s”, %(fault)s") % {"sheet": fault.sheet, "fault": fault}
        if name_sheet
        else str(fault)
    )


class ImportFaults(Faults):
    """An import's faults, with the questions that are still open. Messages name the sheet if there are several."""

    def __init__(self, upload: Upload, tables: Sequence[Table], *, name_sheets: bool) -> None:
        super().__init__(tables)
        self._upload, self._name_sheets = upload, name_sheets
        self._open: dict[str, Question] = {}

    def row_name(self, row: Place) -> str:
        """For a message that points to another row."""
        return f"{row.number} ({self.tables[row.table].sheet})" if self._name_sheets else str(row.number)

    def ask(self, row: Place, key: str | None, question: Question) -> str:
        """The answer that came with the upload. Without one it is "", and the file will be refused."""
        asked = self._upload.seen.questions
        if question.name not in asked:
            text = _worded(self.locate(row, key, question.text), name_sheet=self._name_sheets)
            asked[question.name] = question._replace(text=text)
        if not (answer := self._upload.answer(question)):
            self._open[question.name] = asked[question.name]
        return answer

    def raise_if_any(self) -> None:
        if self.found or self._open:
            raise FileFaults(in_order(self.found), list(self._open.values()), name_sheets=self._name_sheets)

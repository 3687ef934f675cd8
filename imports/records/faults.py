"""What keeps a file from being imported: faults to correct, and questions that only its sender can answer."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.cells import fold, shorten
from common.sheets.faults import Fault, Faults, Place, first_lines, in_order
from common.sheets.sheet import Table
from imports.upload import Clarification, Upload

_OPTION = re.compile(r" ?[(（]--[a-z-]+[)）]")


def without_options(advice: str) -> str:
    """Advice names the command's option in brackets, as in “Choose one (--sheet)”. Pages and the API have none."""
    return _OPTION.sub("", advice)


class FileFaults(Refusal):
    """A refusal that lists a file's faults and its open questions."""

    def __init__(
        self, faults: Sequence[Fault], questions: Sequence[Clarification], *, name_sheets: bool
    ) -> None:
        self.faults, self.questions = faults, questions
        self._fault_lines = first_lines(faults, partial(_worded, name_sheet=name_sheets))
        super().__init__(*self.lines(str))

    def lines(self, word_question: Callable[[Clarification], str]) -> list[str]:
        return [*self._fault_lines, *first_lines(self.questions, word_question)]


def _worded(fault: Fault, *, name_sheet: bool) -> str:
    if not name_sheet:
        return str(fault)
    return _("Sheet “%(sheet)s”, %(fault)s") % {"sheet": fault.sheet, "fault": fault}


class ImportFaults(Faults):
    """An import's faults, with the questions that are still open. Messages name the sheet if there are several."""

    def __init__(self, upload: Upload, tables: Sequence[Table], *, name_sheets: bool) -> None:
        super().__init__(tables)
        self._upload, self._name_sheets = upload, name_sheets
        self._open: dict[str, Clarification] = {}

    def row_name(self, row: Place) -> str:
        """For a message that points to another row."""
        return f"{row.number} ({self.tables[row.table].sheet})" if self._name_sheets else str(row.number)

    def ask(self, row: Place, key: str | None, question: Clarification) -> str:
        """The answer that came with the upload. Without one it is "", and the file will be refused."""
        asked = self._upload.detected.questions
        if question.name not in asked:
            text = _worded(self.locate(row, key, question.text), name_sheet=self._name_sheets)
            asked[question.name] = question._replace(text=text)
        if not (answer := self._upload.answer(question)):
            self._open[question.name] = asked[question.name]
        return answer

    def raise_if_any(self) -> None:
        if self.found or self._open:
            raise FileFaults(in_order(self.found), list(self._open.values()), name_sheets=self._name_sheets)


class ConsistentValues:
    """What the rows say of each person, course or section. A row that contradicts an earlier one is a fault."""

    def __init__(self, faults: ImportFaults) -> None:
        self._faults = faults
        self._first: defaultdict[str, dict[str, tuple[str, Place]]] = defaultdict(dict)

    def note(self, row: Place, code: str, key: str, value: str | None, column_key: str = "") -> None:
        """Keep or compare a value, unless it is empty. A fault goes to `column_key`, if that is not `key`."""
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

"""Matching IDs and codes that a spreadsheet or a typist has spelled another way."""

from collections import defaultdict
from collections.abc import Iterable

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.cells import fold_code
from imports.upload import count_note


class Codes:
    """A set of codes in which `113` finds `00113`, so that it never becomes a second person or section."""

    def __init__(self, known: Iterable[str]) -> None:
        self._exact = set(known)
        self._spellings = defaultdict(list)
        for code in self._exact:
            self._spellings[fold_code(code)].append(code)
        self.respelled: set[str] = set()

    def admit(self, codes: Iterable[str]) -> None:
        """Add those of a file's codes that are new. Of two spellings, the one that kept its zeros stands."""
        for code in sorted(codes, key=len, reverse=True):
            if fold_code(code) not in self._spellings:
                self._exact.add(code)
                self._spellings[fold_code(code)].append(code)

    def find(self, code: str) -> str:
        """The known spelling of `code`, or `code` itself if there is none."""
        if code in self._exact or not (spellings := self._spellings.get(fold_code(code))):
            return code
        if len(spellings) > 1:
            raise Refusal(
                _("%(code)s could be any of %(codes)s. Format the column as text and write it in full.")
                % {"code": code, "codes": ", ".join(sorted(spellings))}
            )
        self.respelled.add(code)
        return spellings[0]


def respelling_notes(*code_sets: Codes) -> list[str]:
    note = _("IDs and codes that were matched in spite of their leading zeros or letter case: %(count)d.")
    return count_note(note, sum(len(codes.respelled) for codes in code_sets))

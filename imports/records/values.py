"""Parsers for the cells that several kinds of file have. None of them is given an empty cell."""

import re
from collections.abc import Callable, Mapping

from django.db.models import Model
from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.cells import fold, parse_id, shorten

Parser = Callable[[str], str]

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
_EXCEL_ERROR = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!)")
_NOT_IN_PERSON_ID = re.compile(r"[\s,;、|]")


def one_line(text: str) -> str:
    if _CONTROL.search(text):
        raise Refusal(_("The cell holds a character that cannot be shown. Type its text again."))
    if _EXCEL_ERROR.fullmatch(text):
        raise Refusal(_("The cell holds Excel's error %(error)s.") % {"error": text})
    return " ".join(text.split())


def text_for(model: type[Model], field_name: str) -> Parser:
    """One line that fits the field. Only PostgreSQL would refuse a longer one by itself."""
    limit = model._meta.get_field(field_name).max_length  # type: ignore[union-attr]

    def parse(text: str) -> str:
        line = one_line(text)
        if limit and len(line) > limit:
            raise Refusal(_("The text is longer than %(limit)d characters.") % {"limit": limit})
        return line

    return parse


def code_for(model: type[Model]) -> Parser:
    fitted = text_for(model, "code")

    def parse(text: str) -> str:
        if code := fitted(parse_id(text)):
            return code
        raise empty_cell()

    return parse


def single_id(code: str) -> str:
    if _NOT_IN_PERSON_ID.search(code):
        raise Refusal(
            _("“%(value)s” is not one ID. An ID has no spaces, and each person needs a row.")
            % {"value": shorten(code)}
        )
    return code


def choice(words: Mapping[str, tuple[str, ...]]) -> Parser:
    """Reads each key of `words`, or any of its other names, as that key."""
    meanings = {fold(name): str(key) for key, names in words.items() for name in (key, *names)}

    def parse(text: str) -> str:
        if (meaning := meanings.get(fold(text))) is None:
            choices = ", ".join(f"{key} ({names[0]})" for key, names in words.items())
            raise Refusal(
                _("“%(value)s” is not one of: %(choices)s.") % {"value": shorten(text), "choices": choices}
            )
        return meaning

    return parse


def empty_cell() -> Refusal:
    return Refusal(_("The cell is empty, but it needs a value."))

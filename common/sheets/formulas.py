"""Keeping text from running as a formula in a CSV file, in a way that reading undoes."""

import re

# Apostrophes count too, so that text which looks escaped already survives the round trip.
_FORMULA = re.compile(r"['\s]*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
# How registrars' systems make Excel keep an id's leading zeros.
_TEXT_CONSTANT = re.compile(r'="([^"]*)"')


def looks_like_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NEGATIVE_NUMBER.fullmatch(text)


def escape(text: str) -> str:
    return "'" + text if looks_like_formula(text) else text


def unescape(text: str) -> str:
    if text.startswith("'") and _FORMULA.match(text):
        return text[1:]
    constant = _TEXT_CONSTANT.fullmatch(text)
    return constant[1] if constant else text

"""Cells that name teachers: one or several, with their IDs in another cell, beside their names, or nowhere."""

import re
from collections.abc import Container
from typing import NamedTuple

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.cells import fold_code, half_width, shorten

_ID_SEPARATOR = re.compile(r"[/、,;|\s]+|(?<=\d)[+&\\和及与](?=[A-Za-z]*\d)")
_NAME_SEPARATOR = re.compile(r"[/／、,，;；|\n+＋&＆\\＼]+")
# "Smith, John" is one name, but a comma after a Chinese character parts two.
_SEVERAL_NAMES = re.compile(r"[/／、;；|]|[\u4e00-\u9fff]\s*[,，\n+＋&＆\\＼]")
# So does a space, unless it only pads a name of two characters, as in 王 芳.
_SPACE_BETWEEN_NAMES = re.compile(r"(?<=[\u4e00-\u9fff]{2})\s+(?=[\u4e00-\u9fff]{2})")
# A teacher's rank or part in the course, as in 王芳(主讲) or 00113/王芳/讲师.
# Anything else in brackets stays, since 王芳(外聘) may be what tells two people apart.
_PARTS = "主讲|辅讲|助课|助教"
_RANKS = "助教|(?:高级)?(?:讲师|实验师|工程师)|副?教授|副?研究员"
_RANK = re.compile(rf"(?<=\S)\s*[(（\[【](?:{_PARTS})[)）\]】]|(?<=\w)/(?:{_RANKS})(?!\w)")
_CODE = r"(?P<code>[A-Za-z._-]*\d[A-Za-z0-9._-]*)"
_NAME = r"(?P<name>[^\s\[\]【】/、,;|][^\[\]【】/、,;|\n]*?)"
_GAP = r"(?:[\s/、,;|]+|$)"
_CODE_AND_NAME = [
    re.compile(rf"[\[【(]{_CODE}[\]】)]\s*{_NAME}(?:\s*[/、,;|\n][\s/、,;|]*|\s*(?=[\[【(][A-Za-z]*\d)|$)"),
    re.compile(rf"{_NAME}\s*[\[【(]{_CODE}[\]】)]{_GAP}?"),
    re.compile(rf"(?P<code>[A-Za-z]*\d+)[\s/:-]+(?P<name>[\u4e00-\u9fff·]+){_GAP}"),
]


class Teacher(NamedTuple):
    code: str
    name: str


def split_ids(cell: str, known: Container[str]) -> list[str]:
    return [cell] if cell in known else list(filter(None, _ID_SEPARATOR.split(cell)))


def code_and_name(cell: str) -> Teacher | None:
    """The two halves of [00113]王芳 or 王芳(00113). A course's code and name are written in the same ways."""
    found = _with_codes(cell)
    return found[0] if len(found) == 1 else None


def teachers_in(codes: list[str], cell: str) -> list[Teacher]:
    """The teachers in a cell of names, paired in order with their IDs. What is not given is ""."""
    if not cell:
        return [Teacher(code, "") for code in codes]
    cell = _RANK.sub("", cell)
    found = _with_codes(cell)
    if found and (not codes or {fold_code(one.code) for one in found} == set(map(fold_code, codes))):
        return found
    names = [cell]
    if len(codes) != 1:
        cell = _SPACE_BETWEEN_NAMES.sub("/", cell)
    if len(codes) > 1 or _SEVERAL_NAMES.search(cell):
        names = [name.strip() for name in _NAME_SEPARATOR.split(cell) if name.strip()]
    if not names or (codes and len(names) != len(codes)):
        cause = _(
            "The teachers' names “%(names)s” do not pair up with the IDs “%(ids)s”. Give each teacher their own rows."
        )
        raise Refusal(cause % {"names": shorten(cell), "ids": shorten(", ".join(codes))})
    return [Teacher(*pair) for pair in zip(codes or [""] * len(names), names, strict=True)]


def _with_codes(cell: str) -> list[Teacher]:
    """The teachers in a cell that gives each with their ID, or none unless all of it does."""
    text = half_width(cell)
    for pattern in _CODE_AND_NAME if len(text) < 500 else ():
        found, position = [], 0
        while match := pattern.match(text, position):
            found.append(Teacher(match["code"], match["name"].strip()))
            position = match.end()
        if position == len(text):
            return found
    return []

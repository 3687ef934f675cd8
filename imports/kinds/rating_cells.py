"""The cells and headers of a ratings file. No message repeats an answer."""

import re

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.cells import fold, parse_decimal
from evaluation.answers import off_scale

# What 问卷星 puts before the answers.
SURVEY_SITE_HEADERS = ("提交答卷时间", "所用时间", "来源详情", "来自IP")

_LEFT_OUT = {"(空)", "(跳过)"}
_NOT_APPLICABLE = {"na", "n/a", "不适用", *_LEFT_OUT}
_FIVE_LEVELS = {
    word: level
    for verb in ("满意", "同意", "符合")
    for level, word in enumerate([f"非常不{verb}", f"不{verb}", "一般", verb, f"非常{verb}"], start=1)
}
_NUMBERED_HEADER = re.compile(r"\d+\s*[、.．]\s*(.+)", re.DOTALL)


def parse_answer(text: str, *, top: int) -> int | str:
    """The answer, or "" for "not applicable"."""
    word = fold(text)
    if word in _NOT_APPLICABLE:
        return ""
    if top == 5 and word in _FIVE_LEVELS:
        return _FIVE_LEVELS[word]
    try:
        number = parse_decimal(text)
    except Refusal:
        raise Refusal(off_scale(top)) from None
    if number != int(number) or not 1 <= number <= top:
        raise Refusal(off_scale(top))
    return int(number)


def parse_comment(text: str) -> str:
    return "" if len(text) < 10 and fold(text) in _LEFT_OUT else text


def without_numbering(header: str) -> list[str]:
    """The question in `2、总体评价`, or in the first header of a matrix: `1、请评价：—备课充分`."""
    match = _NUMBERED_HEADER.fullmatch(header)
    return [match[1], match[1].partition("—")[2]] if match else []


def unknown_direction() -> str:
    return _(
        "In a survey site's export a number is an option's position, so 1 may be the best answer. Export the "
        "answers as text. If a higher number is better, delete the site's own columns: %(columns)s."
    ) % {"columns": ", ".join(SURVEY_SITE_HEADERS)}

"""The cells and headers of a ratings file. No message repeats an answer."""

import re
from collections.abc import Iterable

from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.cells import fold, parse_decimal
from evaluation.questionnaires.answers import off_scale
from imports.upload import Question

# What survey sites put before the answers.
_SURVEY_SITE_HEADERS = {"提交答卷时间", "所用时间", "来源详情", "来自ip", "开始答题时间", "答题时长"}
_LEFT_OUT = {"(空)", "(跳过)"}
_LEFT_OUT_BY_NUMBER = {"-2", "-3"}
_NOT_APPLICABLE = {"na", "n/a", "不适用", *_LEFT_OUT}
_DEGREES = [
    ("非常不", "很不", "完全不"),
    ("不", "不太", "比较不"),
    (),
    ("", "比较", "较"),
    ("非常", "很", "完全"),
]
_FIVE_LEVELS = {
    degree + verb: level
    for verb in ("满意", "同意", "符合")
    for level, degrees in enumerate(_DEGREES, start=1)
    for degree in degrees
} | {
    fold(word): level
    for words in (
        ("strongly disagree", "disagree", "neutral", "agree", "strongly agree"),
        ("very dissatisfied", "dissatisfied", "一般", "satisfied", "very satisfied"),
    )
    for level, word in enumerate(words, start=1)
}
_OPTION_LABEL = re.compile(r"^(?:[a-e][.、]|[1-5][.、](?=\D))")
_WITH_POINTS = re.compile(r"(\D+)\(([1-5])分?\)")
_NUMBERED_HEADER = re.compile(r"(?:[Qq第]?\d+题?\s*[、.．:：_]\s*|[(（]\d+[)）]\s*)+(.+)", re.DOTALL)
# Such as [单选题], (满分100分) or (0-100分).
_REMARK = re.compile(r"\s*[\[【(（](?:[^\]】)）]{2,6}题|(?:满分|[01][-~～—至])\d+分?)[\]】)）]\s*")
_MATRIX_ROW = re.compile(r"[—:：_]+|[\[(（](?=.+[\])）]$)")


def parse_answer(text: str, *, top: int, best: str = "") -> int | str:
    """The answer, or "" for "not applicable". `best` is given for a survey site's numbers: lowest or highest."""
    word = _word(text)
    if word in _NOT_APPLICABLE or (best and word in _LEFT_OUT_BY_NUMBER):
        return ""
    if top == 5 and word in _FIVE_LEVELS:
        return _FIVE_LEVELS[word]
    try:
        number = parse_decimal(text.removesuffix("分"))
    except Refusal:
        raise Refusal(off_scale(top)) from None
    if number != int(number) or not 1 <= number <= top:
        raise Refusal(off_scale(top))
    return top + 1 - int(number) if best == "lowest" else int(number)


def parse_comment(text: str) -> str:
    return "" if len(text) < 10 and fold(text) in _LEFT_OUT | _LEFT_OUT_BY_NUMBER else text


def without_numbering(header: str) -> list[str]:
    """The question in `2、总体评价`, or in a matrix's `1、请评价：—备课充分` or `1.请评价(备课充分)`."""
    if not (match := _NUMBERED_HEADER.fullmatch(_REMARK.sub("", header))):
        return []
    text = match[1]
    rows = [
        text[gap.end() :] if gap[0][0] in "—:：_" else text[gap.end() : -1]
        for gap in _MATRIX_ROW.finditer(text)
    ]
    return [text, text.rstrip("。?？"), *rows]


def has_option_numbers(headers: Iterable[str], answers: Iterable[str]) -> bool:
    is_from_site = not _SURVEY_SITE_HEADERS.isdisjoint(map(fold, headers))
    return any((is_from_site and text[-1:].isdigit()) or text in _LEFT_OUT_BY_NUMBER for text in answers)


def direction_question() -> Question:
    text = _(
        "In a survey site's export a number is an option's position, so 1 may be the best answer. "
        "Which way does the scale run?"
    )
    return Question(
        "best", "", text, [("lowest", _("1 is the best answer")), ("highest", _("1 is the worst answer"))]
    )


def nought_question() -> Question:
    text = _("Some marks are 0, but the scale starts at 1. What does 0 mean?")
    return Question(
        "zero", "", text, [("lowest", _("The lowest mark: count it as 1")), ("blank", _("No answer"))]
    )


def clashing_words(answers: Iterable[str]) -> str:
    """With both 满意 and 比较满意, the scale is not the one that the words are read on."""
    words = {word for word in map(_word, answers) if word in _FIVE_LEVELS}
    for verb in ("满意", "同意", "符合"):
        levels = [_FIVE_LEVELS[word] for word in words if word.endswith(verb)]
        if len(set(levels)) < len(levels):
            return _(
                "The words in this column do not make one scale of five levels. Replace them with numbers."
            )
    return ""


def _word(text: str) -> str:
    """满意(4分) is 满意, but only where the points agree with the word."""
    word = _OPTION_LABEL.sub("", fold(text))
    match = _WITH_POINTS.fullmatch(word)
    return match[1] if match and _FIVE_LEVELS.get(match[1]) == int(match[2]) else word

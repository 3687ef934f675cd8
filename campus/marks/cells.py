"""Reading one cell of a mark register: a number, or a word such as 缺考."""

from decimal import ROUND_UP, Decimal
from functools import lru_cache

from django.utils.translation import gettext as _

from campus.marks.words import GRADE_WORDS, STATUS_WORDS
from common.errors import Refusal
from common.rounding import plain
from common.sheets.cells import fold, parse_decimal, shorten

MAX_DECIMALS = 16  # With two digits and the point, they fit a stored cell.

_WORDS = {word: word for word in (*GRADE_WORDS, *STATUS_WORDS)} | {
    "优": "优秀",
    "良": "良好",
    "中": "中等",
    "免考": "免修",
    "舞弊": "作弊",
    "excellent": "优秀",
    "good": "良好",
    "fair": "中等",
    "medium": "中等",
    "average": "中等",
    "pass": "及格",
    "fail": "不及格",
    "qualified": "合格",
    "unqualified": "不合格",
    "absent": "缺考",
    "cheated": "作弊",
    "cheating": "作弊",
    "deferred": "缓考",
    "exempt": "免修",
    "exempted": "免修",
}


def parse_mark(text: str) -> str:
    """A mark as it is stored: a plain decimal, or a word of `campus.marks.words`."""
    if word := _WORDS.get(fold(text)):
        return word
    try:
        number = parse_decimal(text.removesuffix("分"))
    except Refusal as refusal:
        raise Refusal(
            _("“%(value)s” is not a mark. Write a number from 0 to 100, or one of: %(words)s.")
            % {"value": shorten(text), "words": ", ".join((*GRADE_WORDS, *STATUS_WORDS))}
        ) from refusal
    if not 0 <= number <= 100:
        raise Refusal(_("%(value)s is out of range: a mark is from 0 to 100.") % {"value": shorten(text)})
    if len(plain(number).partition(".")[2]) > MAX_DECIMALS:
        raise Refusal(_("A mark has at most %(limit)d decimals.") % {"limit": MAX_DECIMALS})
    return plain(number)


def out_of_100(mark: str, weight: Decimal) -> str:
    """Undo a weight. Rounding up in the last place keeps a total of exactly 60 from falling short of it."""
    if not mark[0].isdigit():
        return mark
    return plain((Decimal(mark) * 100 / weight).quantize(Decimal("1e-10"), ROUND_UP))


@lru_cache(maxsize=2**12)
def status_in(text: str) -> str:
    """The word of `STATUS_WORDS` that a whole cell stands for, or ""."""
    word = _WORDS.get(fold(text).strip("()"), "")
    return word if word in STATUS_WORDS else ""

"""Reading a file in which each row is one filled-in form, whatever it is about. No message repeats an answer."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from common.errors import Refusal
from common.sheets.cells import fold, parse_decimal
from common.sheets.faults import Place
from evaluation.models import Questionnaire
from evaluation.questionnaires.answers import AnswerFaults, FilledForm, fill, off_scale
from evaluation.questionnaires.questions import Question
from evaluation.questionnaires.rating_form import MOST_RADIOS
from imports.records.fields import Field, Needs
from imports.records.reader import Record, RecordReader
from imports.upload import Clarification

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


def parse_answer(text: str, *, top: int, best: str = "") -> str:
    """The answer, or "" for "not applicable". `best` is given for a survey site's numbers: lowest or highest."""
    word = _word(text)
    if word in _NOT_APPLICABLE or (best and word in _LEFT_OUT_BY_NUMBER):
        return ""
    if top == 5 and word in _FIVE_LEVELS:
        return str(_FIVE_LEVELS[word])
    try:
        number = parse_decimal(text.removesuffix("分"))
    except Refusal:
        raise Refusal(off_scale(top)) from None
    if number != int(number) or not 1 <= number <= top:
        raise Refusal(off_scale(top))
    return str(top + 1 - int(number) if best == "lowest" else int(number))


def _comment(text: str) -> str:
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


def _has_option_numbers(headers: Iterable[str], answers: Iterable[str]) -> bool:
    is_from_site = not _SURVEY_SITE_HEADERS.isdisjoint(map(fold, headers))
    return any((is_from_site and text[-1:].isdigit()) or text in _LEFT_OUT_BY_NUMBER for text in answers)


def _direction_question() -> Clarification:
    text = _(
        "In a survey site's export a number is an option's position, so 1 may be the best answer. "
        "Which way does the scale run?"
    )
    choices = [("lowest", _("1 is the best answer")), ("highest", _("1 is the worst answer"))]
    return Clarification("best", "", text, choices)


def _zero_question() -> Clarification:
    text = _("Some marks are 0, but the scale starts at 1. What does 0 mean?")
    choices = [("lowest", _("The lowest mark: count it as 1")), ("blank", _("No answer"))]
    return Clarification("zero", "", text, choices)


def _clashing_words(answers: Iterable[str]) -> str:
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


COMMENT = Field(
    "comment",
    (
        "意见和建议",
        "意见与建议",
        "意见建议",
        "评语",
        "意见",
        "建议",
        "comments",
        "其他意见",
        "您的意见和建议",
    ),
    gettext_lazy("The rater's comment"),
    _comment,
    Needs.NOTHING,
)
_OVERALL_NAMES = ("总体评价", "总体评分", "综合评价", "综合评分", "总评", "总评分")
_ZERO = re.compile(r"0(\.0+)?分?")


def fields_for(questionnaire: Questionnaire, answers: Mapping[str, str] | None = None) -> list[Field]:
    """A column for each question, and the comment. `answers` are the upload's, to what `check_scale` asks."""
    return [*(_answer_field(question, answers or {}) for question in questionnaire.questions), COMMENT]


def check_scale(reader: RecordReader, questionnaire: Questionnaire) -> int:
    """Ask what the answers leave open about their scale, and return how many marks are 0."""
    zeros = 0
    for index, table in enumerate(reader.tables):
        cells = {q.key: set(table.cells(q.key)) for q in questionnaire.questions if _has_options(q)}
        if _has_option_numbers(table.header.cells, set().union(*cells.values())):
            reader.faults.ask(reader.header(index), None, _direction_question())
        marks = (table.cells(q.key) for q in questionnaire.questions if not _has_options(q))
        if found := sum(bool(_ZERO.fullmatch(text)) for column in marks for text in column):
            reader.faults.ask(reader.header(index), None, _zero_question())
            zeros += found
        for key, texts in cells.items():
            if cause := _clashing_words(texts):
                reader.faults.add(reader.header(index), key, cause)
    reader.faults.raise_if_any()
    return zeros


def check_sheets(reader: RecordReader, rows_by_box: Iterable[Sequence[Place]], cause: str) -> None:
    """Refuse one box's ballots on two sheets, since a copied sheet would count twice. `cause` names the %(sheet)s."""
    for rows in rows_by_box:
        sheet = reader.tables[rows[0].table].sheet
        if other := next((row for row in rows if reader.tables[row.table].sheet != sheet), None):
            reader.faults.add(other, None, cause % {"sheet": sheet})


def filled(reader: RecordReader, questionnaire: Questionnaire, row: Place, record: Record) -> FilledForm:
    """A record as a form. A faulty one comes back blank, so that the rest of its row is still checked."""
    answers = {question.key: record[question.key] for question in questionnaire.questions}
    if None not in answers.values():
        try:
            return fill(
                questionnaire, {key: int(n) for key, n in answers.items() if n}, record["comment"] or ""
            )
        except AnswerFaults as refusal:
            for key, cause in refusal.by_key.items():
                reader.faults.add(row, key, cause)
    return FilledForm(b"")


def _has_options(question: Question) -> bool:
    """On a longer scale a number is a mark that was typed or slid to, and never an option's position."""
    return question.top <= MOST_RADIOS


def _mark(text: str, *, top: int, zero: str) -> str:
    if zero and _ZERO.fullmatch(text):
        return "1" if zero == "lowest" else ""
    return parse_answer(text, top=top, best="highest")


def _answer_field(question: Question, answers: Mapping[str, str]) -> Field:
    if _has_options(question):
        parse = partial(parse_answer, top=question.top, best=answers.get("best", ""))
    else:
        parse = partial(_mark, top=question.top, zero=answers.get("zero", ""))
    names = tuple(filter(None, (question.text, question.text_en)))
    if question.is_overall:
        return Field(question.key, names, question.label, parse, Needs.NOTHING, _OVERALL_NAMES)
    # A misspelt header must not pass for a question that nobody answered.
    return Field(question.key, names, question.label, parse, Needs.COLUMN)

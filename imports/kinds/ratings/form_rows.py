"""Reading a file in which each row is one filled-in form, whatever the form is about."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from django.utils.translation import gettext_lazy

from common.sheets.faults import Place
from evaluation.models import Questionnaire
from evaluation.questionnaires.answers import AnswerFaults, Filled, fill
from evaluation.questionnaires.questions import Question
from evaluation.questionnaires.rating_form import MOST_RADIOS
from imports.kinds.ratings import cells as rating_cells
from imports.records.fields import Field, Needs
from imports.records.source import Record, Source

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
    rating_cells.parse_comment,
    Needs.NOTHING,
)
_OVERALL_NAMES = ("总体评价", "总体评分", "综合评价", "综合评分", "总评", "总评分")
NOUGHT = re.compile(r"0(\.0+)?分?")


def fields_for(questionnaire: Questionnaire, answers: Mapping[str, str] | None = None) -> list[Field]:
    """A column for each question, and the comment. `answers` are the upload's, to what `check_scale` asks."""
    return [*(_answer_field(question, answers or {}) for question in questionnaire.questions), COMMENT]


def check_scale(source: Source, questionnaire: Questionnaire) -> int:
    """Returns how many marks are 0."""
    noughts = 0
    for index, table in enumerate(source.tables):
        cells = {q.key: set(table.cells(q.key)) for q in questionnaire.questions if _has_options(q)}
        if rating_cells.has_option_numbers(table.header.cells, set().union(*cells.values())):
            source.faults.ask(source.header(index), None, rating_cells.direction_question())
        marks = (table.cells(q.key) for q in questionnaire.questions if not _has_options(q))
        if found := sum(bool(NOUGHT.fullmatch(text)) for column in marks for text in column):
            source.faults.ask(source.header(index), None, rating_cells.nought_question())
            noughts += found
        for key, texts in cells.items():
            if cause := rating_cells.clashing_words(texts):
                source.faults.add(source.header(index), key, cause)
    source.faults.raise_if_any()
    return noughts


def check_sheets(source: Source, rows_by_box: Iterable[Sequence[Place]], cause: str) -> None:
    """Equal rows are separate ballots, so a second copy of a sheet would count twice. `cause` names the %(sheet)s."""
    for rows in rows_by_box:
        sheet = source.tables[rows[0].table].sheet
        if other := next((row for row in rows if source.tables[row.table].sheet != sheet), None):
            source.faults.add(other, None, cause % {"sheet": sheet})


def filled(source: Source, questionnaire: Questionnaire, row: Place, record: Record) -> Filled:
    """A faulty form comes back blank, so that the rest of its row is still checked."""
    answers = {question.key: record[question.key] for question in questionnaire.questions}
    if None not in answers.values():
        try:
            return fill(questionnaire, {key: n for key, n in answers.items() if n}, record["comment"])
        except AnswerFaults as refusal:
            for key, cause in refusal.by_key.items():
                source.faults.add(row, key, cause)
    return Filled(b"")


def _has_options(question: Question) -> bool:
    """On a longer scale a number is a mark that was typed or slid to, and never an option's position."""
    return question.top <= MOST_RADIOS


def _mark(text: str, *, top: int, nought: str) -> int | str:
    if nought and NOUGHT.fullmatch(text):
        return 1 if nought == "lowest" else ""
    return rating_cells.parse_answer(text, top=top, best="highest")


def _answer_field(question: Question, answers: Mapping[str, str]) -> Field:
    if _has_options(question):
        parse = partial(rating_cells.parse_answer, top=question.top, best=answers.get("best", ""))
    else:
        parse = partial(_mark, top=question.top, nought=answers.get("zero", ""))
    names = tuple(filter(None, (question.text, question.text_en)))
    if question.is_overall:
        return Field(question.key, names, question.label, parse, Needs.NOTHING, _OVERALL_NAMES)
    # A misspelt header must not pass for a question that nobody answered.
    return Field(question.key, names, question.label, parse, Needs.COLUMN)

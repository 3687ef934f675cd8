"""Checking one filled-in form, whether it comes from a page, the API or a file."""

from collections.abc import Mapping
from typing import NamedTuple

from django.utils.translation import gettext as _

from common.errors import Refusal
from evaluation.models import Party, Questionnaire
from evaluation.questionnaires.questions import NOT_ANSWERED

MAX_COMMENT_LENGTH = 1000
SELF_EXPLAINING = ("", "visited_on")


class FilledForm(NamedTuple):
    """A form's answers, one byte per question with 0 for "not applicable", and its comment."""

    answers: bytes
    comment: str = ""


class AnswerFaults(Refusal):
    """Faults by the key of the question, or `comment`, that has them."""

    def __init__(self, by_key: dict[str, str]) -> None:
        self.by_key = by_key
        super().__init__(
            *(fault if key in SELF_EXPLAINING else f"{key}: {fault}" for key, fault in by_key.items())
        )


def fill(questionnaire: Questionnaire, answers: Mapping[str, int | None], comment: str = "") -> FilledForm:
    """Pack `answers`, in which None or a missing key means "not applicable"."""
    faults = {}
    for question in questionnaire.questions:
        answer = answers.get(question.key)
        if answer is not None and not 1 <= answer <= question.top:
            faults[question.key] = off_scale(question.top)
        elif answer is None and not (question.is_overall or questionnaire.offers_not_applicable):
            faults[question.key] = _("This question needs an answer.")
    for key in answers.keys() - {question.key for question in questionnaire.questions}:
        faults[key] = _("The questionnaire has no such question.")
    if all(answers.get(indicator.key) is None for indicator in questionnaire.indicators):
        faults[""] = _("Rate at least one indicator.")
    try:
        comment = tidy("comment", comment)
    except AnswerFaults as too_long:
        faults |= too_long.by_key
    if faults:
        raise AnswerFaults(faults)
    return FilledForm(
        bytes(answers.get(question.key) or NOT_ANSWERED for question in questionnaire.questions), comment
    )


def number(text: str) -> int:
    """Anything but a small whole number becomes 0, which `fill` reports as off the scale."""
    return int(text) if text.isdecimal() and len(text) < 5 else 0


def needs_overall(party: str) -> bool:
    """Whether the party must answer the overall question. The network learns from experts' answers."""
    return party == Party.EXPERT


def tidy(key: str, text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\x00", "").strip()
    if len(text) > MAX_COMMENT_LENGTH:
        raise AnswerFaults(
            {key: _("The comment is longer than %(limit)d characters.") % {"limit": MAX_COMMENT_LENGTH}}
        )
    return text


def unanswered() -> str:
    return _("Choose an answer, or “not applicable”.")


def off_scale(top: int) -> str:
    return _("The answer must be a whole number from 1 to %(top)d.") % {"top": top}


def questionnaire_changed() -> str:
    return _("The questions changed while you were answering. Check your answers and send them again.")


def faults_in(refusal: Refusal) -> dict[str, str]:
    """A refusal's faults by key, with the empty key for what concerns the form as a whole."""
    return refusal.by_key if isinstance(refusal, AnswerFaults) else {"": str(refusal)}

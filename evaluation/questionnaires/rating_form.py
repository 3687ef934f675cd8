"""The questionnaire as an HTML form. A Django form with 70 radio buttons would cost more than the rest of a ballot."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.http import QueryDict
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.translation import get_language, pgettext
from django.utils.translation import gettext as _

from evaluation.models import Party, Questionnaire
from evaluation.questionnaires import answers, versions
from evaluation.questionnaires.answers import AnswerFaults, FilledForm
from evaluation.questionnaires.questions import Question

NOT_APPLICABLE = "na"
MOST_RADIOS = 10


def read(questionnaire: Questionnaire, data: QueryDict) -> FilledForm:
    """Read a posted form. Each indicator needs an answer or "not applicable", so none is missed by accident."""
    if data.get("questionnaire", str(questionnaire.pk)) != str(questionnaire.pk):
        raise AnswerFaults({"": answers.questionnaire_changed()})
    numbers, faults = {}, {}
    for question in questionnaire.questions:
        given = [value.strip() for value in data.getlist(question.key) if value.strip()]
        if not given and not question.is_overall and questionnaire.offers_not_applicable:
            faults[question.key] = answers.unanswered()
        elif len(given) > 1:
            faults[question.key] = _("Give either an answer or “not applicable”, not both.")
        elif given and given[0] != NOT_APPLICABLE:
            numbers[question.key] = answers.number(given[0])
    try:
        filled = answers.fill(questionnaire, numbers, data.get("comment", ""))
    except AnswerFaults as more:
        raise AnswerFaults({**more.by_key, **faults}) from None
    if faults:
        raise AnswerFaults(faults)
    return filled


def html(
    questionnaire: Questionnaire, party: str, data: QueryDict | None, faults: Mapping[str, str]
) -> SafeString:
    if data is None:
        return _blank(questionnaire.pk, party, get_language())
    return render(questionnaire, party, data, faults)


def summary(questionnaire: Questionnaire, faults: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each fault with the id of the element to jump to, in the form's order."""
    lines = [(key, faults[key]) for key in ("", "visited_on") if key in faults]
    for number, question in enumerate(questionnaire.questions, 1):
        if question.key in faults:
            lines.append((f"question-{number}", f"{number}. {faults[question.key]}"))
    return lines + [(key, faults[key]) for key in ("strengths", "comment") if key in faults]


def render(
    questionnaire: Questionnaire,
    party: str,
    data: QueryDict,
    faults: Mapping[str, str],
    named: Collection[str] = (),
) -> SafeString:
    """The form's HTML. `named` holds the keys of the questions that are answered under the rater's name."""
    context = {
        "named": named,
        "questionnaire": questionnaire,
        "items": list(items(questionnaire, data, faults, party)),
        "texts": [
            (key, label, data.get(key, ""), faults.get(key))
            for key, label in text_fields(questionnaire, party)
        ],
        "text_limit": answers.MAX_COMMENT_LENGTH,
        "is_anonymous": party == Party.STUDENT,
        "is_survey": _is_survey(questionnaire),
    }
    return render_to_string("evaluation/questionnaires/rating_form.html", context)


def text_fields(questionnaire: Questionnaire, party: str) -> list[tuple[str, str]]:
    if not questionnaire.takes_comment:
        return []
    if party == Party.STUDENT or _is_survey(questionnaire):
        return [("comment", _("What worked well, and what could be better? (optional)"))]
    advice = _("What I plan to improve (optional)") if party == Party.SELF else _("Advice (optional)")
    return [("strengths", _("Strengths (optional)")), ("comment", advice)]


@lru_cache(maxsize=256)
def _blank(questionnaire_id: UUID, party: str, language: str) -> SafeString:
    return render(versions.by_id(questionnaire_id), party, QueryDict(), {})


def items(
    questionnaire: Questionnaire, data: QueryDict, faults: Mapping[str, str], party: str
) -> Iterator[dict[str, Any]]:
    needs_overall = answers.needs_overall(party)
    for number, question in enumerate(questionnaire.questions, 1):
        given = data.getlist(question.key)
        yield {
            "number": number,
            "question": question,
            "dimension": _("Overall") if question.is_overall else question.dimension_label,
            "levels": _levels(question, is_statement=_is_survey(questionnaire) and not question.is_overall),
            "given": given,
            "typed": next((value for value in given if value != NOT_APPLICABLE), ""),
            "is_required": needs_overall or not question.is_overall,
            "may_skip": not needs_overall if question.is_overall else questionnaire.offers_not_applicable,
            "fault": faults.get(question.key),
        }


def _is_survey(questionnaire: Questionnaire) -> bool:
    return questionnaire.purpose == Questionnaire.Purpose.SURVEY


def _levels(question: Question, *, is_statement: bool) -> list[tuple[str, str]]:
    """Each radio's value and word, or nothing where the scale is long enough for a number field."""
    if question.top > MOST_RADIOS:
        return []
    five = [
        pgettext("scale", "Poor"),
        pgettext("scale", "Weak"),
        pgettext("scale", "Fair"),
        pgettext("scale", "Good"),
        pgettext("scale", "Great"),
    ]
    if is_statement:
        five = [
            pgettext("agreement", "Not at all"),
            pgettext("agreement", "Hardly"),
            pgettext("agreement", "Partly"),
            pgettext("agreement", "Mostly"),
            pgettext("agreement", "Fully"),
        ]
    words = five if question.top == len(five) else [five[0], *[""] * (question.top - 2), five[-1]]
    return [(str(value), word) for value, word in enumerate(words, 1)]

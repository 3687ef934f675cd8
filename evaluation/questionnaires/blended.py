"""Blended online and classroom courses are rated like any other, on a questionnaire of their own."""

import re
from collections.abc import Iterable

from campus import terms
from campus.models import Term
from evaluation.models import Questionnaire
from evaluation.questionnaires import versions
from evaluation.rounds.lifecycle import PartChoice

_COURSE_TYPE = re.compile("混合|线上线下|blended|hybrid", re.IGNORECASE)


def questionnaire() -> Questionnaire | None:
    """The college's own newest one for blended courses, else the shipped one unless it was deleted."""
    return versions.for_rounds().filter(is_blended=True).order_by("shipped_as", "-created_at").first()


def usual_parts(term: Term, parties: Iterable[str]) -> list[PartChoice]:
    """The parts that a new round suggests for each of the term's course types that is named as blended."""
    form, course_types = questionnaire(), list(filter(_COURSE_TYPE.search, terms.course_types(term)))
    return [PartChoice(party, form, one) for party in parties for one in course_types] if form else []

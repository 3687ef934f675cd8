"""The only way to ratings' answers: named ratings, and sealed boxes that reached their round's floor."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import F, QuerySet
from numpy.typing import NDArray

from campus.models import Term
from evaluation import boxes, questionnaires
from evaluation.models import Box, Part, Questionnaire, Rating, Round, Subject


@dataclass(frozen=True)
class Batch:
    """One released box, or one named rating."""

    id: int  # The box's or the rating's.
    subject_id: int
    assignment_id: int
    party: str
    questionnaire: Questionnaire
    answers: NDArray[np.uint8]  # (ballots, questions); 0 is "not applicable".
    floor: int  # A question with fewer answers than this shows no figure of its own.
    revision: int

    @property
    def is_box(self) -> bool:
        return self.floor > 1

    def question_sums(self) -> tuple[list[int], list[int]]:
        """Per question, the sum and the number of its answers. Both are 0 where too few answered."""
        counts = (self.answers > 0).sum(axis=0)
        shown = counts >= self.floor
        return (self.answers.sum(axis=0) * shown).tolist(), (counts * shown).tolist()


def summative_parts(term: Term) -> QuerySet[Part]:
    return Part.objects.filter(round__term=term, round__kind=Round.Kind.SUMMATIVE)


def counting_parts(term: Term) -> QuerySet[Part]:
    return summative_parts(term).filter(counts=True)


def survey_parts(term: Term) -> QuerySet[Part]:
    return Part.objects.filter(round__held_in=term)


def released_boxes(parts: QuerySet[Part]) -> QuerySet[Box]:
    boxes.seal_overdue()
    return Box.objects.filter(
        subject__part__in=parts, is_sealed=True, is_void=False, count__gte=F("subject__part__round__floor")
    )


def box_batches(parts: QuerySet[Part], **box_filters: Any) -> Iterator[Batch]:
    rows = released_boxes(parts).filter(**box_filters).order_by("pk")
    for *row, floor, revision in rows.values_list(*_FIELDS, "subject__part__round__floor", "revision"):
        yield _batch(row, floor, revision)


def rating_batches(parts: QuerySet[Part], **rating_filters: Any) -> Iterator[Batch]:
    rows = Rating.objects.filter(subject__part__in=parts, **rating_filters).order_by("pk")
    for row in rows.values_list(*_FIELDS):
        yield _batch(row, 1)


def named_answers(subject: Subject) -> Iterator[Rating]:
    """What a named survey keeps of the students who may need help, once its box is sealed."""
    boxes.seal_overdue()
    yield from subject.ratings.filter(subject__box__is_sealed=True).select_related("rater")


_FIELDS = ("pk", "subject", "subject__assignment", "subject__part__party", "questionnaire", "answers")


def _batch(row: Any, floor: int, revision: int = 0) -> Batch:
    row_id, subject_id, assignment_id, party, questionnaire_id, packed = row
    questionnaire = questionnaires.by_id(questionnaire_id)
    answers = np.frombuffer(packed, np.uint8).reshape(-1, len(questionnaire.questions))
    return Batch(row_id, subject_id, assignment_id, party, questionnaire, answers, floor, revision)

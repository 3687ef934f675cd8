"""A student's answer to a survey. `evaluation.surveys.privacy` says what is kept of it."""

from django.db import transaction

from accounts.models import Person
from evaluation.ballots import casting
from evaluation.ballots.casting import Task
from evaluation.models import Rating
from evaluation.questionnaires.answers import Filled
from evaluation.surveys import kinds, privacy


@transaction.atomic
def answer(task: Task, student: Person, form: Filled) -> bool:
    """False if the student had already answered: the first form stands."""
    if not casting.cast(task, student, form, kinds.private_places(task.questionnaire)):
        return False
    if named := privacy.kept_by_name(task.questionnaire, form.answers):
        # The true time would say when the student was at their ballots.
        Rating.objects.create(
            subject_id=task.box_id,
            questionnaire_id=task.questionnaire_id,
            rater=student,
            answers=named,
            submitted_at=task.opens_at,
        )
    return True

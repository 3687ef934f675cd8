"""A student's answer to a survey.

The whole form goes into the subject's box, like any ballot. A named survey also keeps a rating under the
student's name, in which every answer but the named ones is blank: whatever reads ratings cannot show the others.
"""

from django.db import transaction

from accounts.models import Person
from evaluation import ballots
from evaluation.answers import Filled
from evaluation.ballots import Task
from evaluation.models import Questionnaire, Rating, Round
from evaluation.questions import NOT_ANSWERED
from evaluation.surveys.kinds import KINDS, Kind


def kind_of(task: Task) -> Kind:
    return KINDS[Round.objects.get(parts__subjects=task.box_id).survey]


@transaction.atomic
def answer(kind: Kind, task: Task, student: Person, form: Filled) -> bool:
    """False if the student had already answered: the first form stands."""
    if not ballots.cast(task, student, form):
        return False
    if any(named := named_part(kind, task.questionnaire, form)):
        # The true time would say when the student was at their ballots.
        Rating.objects.create(
            subject_id=task.box_id,
            questionnaire_id=task.questionnaire_id,
            rater=student,
            answers=named,
            submitted_at=task.opens_at,
        )
    return True


def named_part(kind: Kind, questionnaire: Questionnaire, form: Filled) -> bytes:
    keys = kind.named_keys(questionnaire)
    given = zip(questionnaire.questions, form.answers, strict=True)
    return bytes(value if question.key in keys else NOT_ANSWERED for question, value in given)

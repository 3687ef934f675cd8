"""A teacher applies for review with a self-assessment, and the office approves or returns the application."""

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.access import Can, Scope
from accounts.models import Person
from accounts.notices import notices
from campus.models import Assignment
from common import audit
from common.errors import Refusal
from evaluation.models import Application, Party, Questionnaire, Rating
from evaluation.observations import visits

State = Application.State


def decidable(actor: Person, scope: Scope) -> QuerySet[Application]:
    return Application.objects.filter(assignment__in=visits.arrangeable(actor, scope))


def self_assessment_of(assignment: Assignment) -> Rating | None:
    own = Rating.objects.filter(subject__assignment=assignment, subject__part__party=Party.SELF)
    return own.filter(questionnaire__purpose=Questionnaire.Purpose.TEACHING).order_by("pk").last()


@transaction.atomic
def apply(assignment: Assignment, note: str) -> None:
    """Apply for review. Applying twice changes nothing; a returned application can be made again."""
    if (self_assessment := self_assessment_of(assignment)) is None:
        raise Refusal(_("Fill in your self-assessment for this section first."))
    content = {
        "self_assessment": self_assessment,
        "note": note,
        "state": State.WAITING,
        "submitted_at": timezone.now(),
    }
    is_new = Application.objects.get_or_create(assignment=assignment, defaults=content)[1]
    returned = Application.objects.filter(assignment=assignment, state=State.RETURNED)
    if is_new or returned.update(answer="", **content):
        places = {assignment.section.department_id, assignment.teacher.department_id}
        office = {one.pk for place in places for one in notices.holders_over(Can.ARRANGE_VISITS, place)}
        message = gettext_noop("%(teacher)s has applied for review in %(section)s.")
        url = reverse("application", args=[Application.objects.get(assignment=assignment).pk])
        names = {"teacher": assignment.teacher.name, "section": str(assignment.section)}
        notices.send(office - {assignment.teacher_id}, message, url, **names)


@transaction.atomic
def decide(application: Application, actor: Person, answer: str, *, approve: bool) -> None:
    assignment = application.assignment
    if not approve and not answer:
        raise Refusal(_("Say why the application is returned."))
    waiting = Application.objects.filter(pk=application.pk, state=State.WAITING)
    if not waiting.update(state=State.APPROVED if approve else State.RETURNED, answer=answer):
        raise Refusal(_("This application has already been decided."))
    if approve:
        message = gettext_noop("Your application for %(section)s is approved.")
    else:
        message = gettext_noop("Your application for %(section)s has been returned.")
    action = audit.Action.APPROVE_APPLICATION if approve else audit.Action.RETURN_APPLICATION
    audit.record(actor, action, f"{assignment.teacher} {assignment.section}", answer)
    url = reverse("my-class", args=[assignment.pk])
    notices.send([assignment.teacher_id], message, url, section=str(assignment.section))

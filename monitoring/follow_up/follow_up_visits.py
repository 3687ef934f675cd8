"""A plan's follow-up observation: an ordinary visit, rated in a formative round of its own so that it never counts."""

from datetime import datetime, time, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts import notices
from accounts.access import Can, scope_of
from accounts.models import Person
from campus.models import Assignment
from common.errors import Refusal
from evaluation import questionnaires, rounds, visits
from evaluation.models import Rating, Round, Visit
from evaluation.rounds import PartChoice
from monitoring.models import Plan

GRACE = timedelta(days=30)  # The form stays open this long after the plan's deadline or the visit's day.


def classes_for(plan: Plan) -> QuerySet[Assignment]:
    """The teacher's classes in the plan's term or a later one, the newest first."""
    taught = Assignment.objects.filter(
        teacher=plan.teacher_id, ended_at=None, section__term__starts_on__gte=plan.term.starts_on
    )
    return taught.select_related("section__term", "section__course").order_by(
        "-section__term", "section__code"
    )


def is_pending(plan: Plan) -> bool:
    return plan.visit_id is not None and visits.pending(Visit.objects.filter(pk=plan.visit_id)).exists()


def rating_of(plan: Plan) -> Rating | None:
    if (visit := plan.visit) is None:
        return None
    made = visits.lessons_seen().filter(
        rater=visit.observer_id,
        subject__assignment=visit.assignment_id,
        subject__part__party=visit.party,
        submitted_at__gte=visit.created_at,
    )
    return made.select_related("subject__part").order_by("pk").first()


def arrange(plan: Plan, visit: Visit, actor: Person) -> None:
    section = visit.assignment.section
    if not classes_for(plan).filter(pk=visit.assignment_id).exists():
        raise Refusal(_("The follow-up must be in one of the teacher's own classes."))
    if (form := questionnaires.usual_for(visit.party)) is None:
        raise Refusal(_("There is no questionnaire for this kind of visit."))
    call_off(plan, actor)
    visit.period, visit.room = section.schedule[:50], section.room
    visits.assign(visit, actor)
    last_day = max(filter(None, (timezone.localdate(), plan.deadline, visit.day))) + GRACE
    closes_at = timezone.make_aware(datetime.combine(last_day, time(23, 59)))
    round_ = Round(
        term=section.term,
        # People who may not know of the plan see this name.
        name=_("Extra observation: %(section)s") % {"section": section},
        kind=Round.Kind.FORMATIVE,
        department=section.department,
        section=section,
        closes_at=closes_at,
    )
    rounds.open_round(rounds.save_draft(round_, [PartChoice(visit.party, form)], actor), actor)
    plan.visit, plan.round = visit, round_
    plan.save()


def call_off(plan: Plan, actor: Person) -> None:
    """Withdraw the visit unless it has been made, and close its round."""
    if plan.visit and is_pending(plan):
        visits.cancel(plan.visit, actor)
        plan.visit = None
    if plan.round and plan.round.state == Round.State.OPEN:
        rounds.close_round(plan.round, actor)


def close_spent_rounds() -> None:
    """Once a visit is made, its teacher may read the form and the plan's leaders are told."""
    waiting = visits.pending(Visit.objects.filter(plan__isnull=False))
    spent = Plan.objects.filter(round__in=rounds.open_rounds()).exclude(visit__in=waiting.values("pk"))
    for plan_id in spent.values_list("pk", flat=True):
        with transaction.atomic():
            plan = Plan.objects.select_for_update(no_key=True).get(pk=plan_id)
            if plan.round and plan.round.state == Round.State.OPEN and not is_pending(plan):
                rounds.close_round(plan.round, None)
                leaders = notices.holders(Can.APPROVE_PLANS).exclude(pk=plan.owner_id) if plan.visit else []
                notices.send(
                    [
                        one.pk
                        for one in leaders
                        if scope_of(one, Can.APPROVE_PLANS).covers(plan.department_id)
                    ],
                    gettext_noop("The follow-up observation of %(teacher)s has been made."),
                    plan.get_absolute_url(),
                    teacher=plan.owner.name,
                )

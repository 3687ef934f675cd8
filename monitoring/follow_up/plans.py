"""Improvement plans: from a problem, through a leader's approval and a follow-up observation, to closure."""

from datetime import date

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from accounts import notices
from accounts.access import Can, scope_of
from accounts.models import Person
from campus.models import Assignment
from common.errors import Refusal
from evaluation.models import Visit
from monitoring.follow_up import alerts, follow_up_visits, moves
from monitoring.follow_up.moves import Move
from monitoring.models import Alert, Plan

State = Plan.State
APPROVED = (State.RUNNING, State.REPORTED)
UNFINISHED = (State.DRAFT, State.WAITING, *APPROVED)


def visible_to(person: Person) -> QuerySet[Plan]:
    return Plan.objects.filter(Q(owner=person) | scope_of(person, Can.SEE_RESULTS).q("department"))


def needing(person: Person) -> QuerySet[Plan]:
    """The plans whose next step is this person's."""
    own = Q(owner=person)
    to_approve = scope_of(person, Can.APPROVE_PLANS).q("department") & Q(state=State.WAITING)
    to_follow = Q(state=State.REPORTED) | Q(state=State.RUNNING, teacher__isnull=False, visit=None)
    to_follow &= scope_of(person, Can.SEE_RESULTS).q("department")
    return Plan.objects.filter(
        own & Q(state__in=[State.DRAFT, State.RUNNING]) | ~own & (to_approve | to_follow)
    )


def _owns(person: Person, plan: Plan) -> bool:
    return plan.owner_id == person.pk


def _approves(person: Person, plan: Plan) -> bool:
    return not _owns(person, plan) and scope_of(person, Can.APPROVE_PLANS).covers(plan.department_id)


def oversees(person: Person, plan: Plan) -> bool:
    return not _owns(person, plan) and scope_of(person, Can.SEE_RESULTS).covers(plan.department_id)


def _may_assign(person: Person, plan: Plan) -> bool:
    return oversees(person, plan) and bool(plan.teacher_id) and not follow_up_visits.is_pending(plan)


def _may_recall(person: Person, plan: Plan) -> bool:
    return oversees(person, plan) and follow_up_visits.is_pending(plan)


def _unobserved(plan: Plan) -> str | None:
    if plan.teacher_id and not follow_up_visits.rating_of(plan):
        return gettext("The plan can be closed once its follow-up observation has been made.")
    return None


SUBMIT = Move(
    "submit",
    _("Submit for approval"),
    _("Submitted the plan"),
    [State.DRAFT],
    State.WAITING,
    _owns,
    needs_words=True,
)
APPROVE = Move(
    "approve", _("Approve the plan"), _("Approved the plan"), [State.WAITING], State.RUNNING, _approves
)
RETURN = Move(
    "return",
    _("Return for changes"),
    _("Returned the plan"),
    [State.WAITING],
    State.DRAFT,
    _approves,
    needs_words=True,
)
REPORT = Move(
    "report",
    _("Report what was done"),
    _("Reported what was done"),
    [State.RUNNING],
    State.REPORTED,
    _owns,
    needs_words=True,
)
ASSIGN = Move("assign", _("Arrange the follow-up"), _("Arranged the follow-up"), APPROVED, None, _may_assign)
RECALL = Move(
    "recall", _("Call off the follow-up"), _("Called off the follow-up"), APPROVED, None, _may_recall
)
CLOSE = Move(
    "close",
    _("Close the plan"),
    _("Closed the plan"),
    [State.REPORTED],
    State.CLOSED,
    oversees,
    _unobserved,
    needs_words=True,
)
RESUME = Move(
    "resume",
    _("Ask for more work"),
    _("Asked for more work"),
    [State.REPORTED],
    State.RUNNING,
    oversees,
    needs_words=True,
)
CANCEL = Move(
    "cancel",
    _("Call off the plan"),
    _("Called off the plan"),
    UNFINISHED,
    State.CANCELLED,
    oversees,
    needs_words=True,
)
MOVES = (alerts.PLAN, SUBMIT, APPROVE, RETURN, REPORT, CLOSE, ASSIGN, RECALL, RESUME, CANCEL)

# What the owner is told of another's move.
NEWS = {
    APPROVE: gettext_noop("Your improvement plan is approved."),
    RETURN: gettext_noop("Your improvement plan has been returned for changes."),
    RESUME: gettext_noop("Your improvement plan needs more work before it can be closed."),
    CLOSE: gettext_noop("Your improvement plan is closed."),
    CANCEL: gettext_noop("Your improvement plan has been called off."),
}


@transaction.atomic
def start(alert: Alert, actor: Person, problem: str, deadline: date, owner: Person | None = None) -> Plan:
    """A teacher owns the plan about their teaching. `owner` is for an alert about a department."""
    owner = alert.teacher or owner
    if owner is None or not owner.is_active or not scope_of(owner, Can.SEE_OWN_OR_SCOPED_RESULTS):
        raise Refusal(
            gettext("A plan's owner must be a teacher, a leader or in the office, and able to sign in.")
        )
    _check_deadline(deadline)
    others = [one for one in alerts.alongside(alert, actor).select_for_update(no_key=True) if one != alert]
    plan = Plan(
        term=alert.term,
        department=alert.department,
        teacher=alert.teacher,
        owner=owner,
        problem=problem,
        deadline=deadline,
    )
    moves.record(plan, alerts.PLAN.name, actor)
    for answered in (alert, *others):
        moves.make(alerts.PLAN, answered, actor, plan=plan)
    notices.send([owner.pk], gettext_noop("You have an improvement plan to write."), plan.get_absolute_url())
    return plan


@transaction.atomic
def submit(plan: Plan, actor: Person, actions: str, deadline: date) -> None:
    """The history keeps each wording, so a later one hides nothing."""
    _check_deadline(deadline)
    moves.make(SUBMIT, plan, actor, actions, actions=actions, deadline=deadline)
    message = gettext_noop("%(owner)s has submitted an improvement plan for approval.")
    notices.send((one.pk for one in approvers(plan)), message, plan.get_absolute_url(), owner=actor.name)


@transaction.atomic
def report(plan: Plan, actor: Person, words: str) -> None:
    moves.make(REPORT, plan, actor, words)
    message = gettext_noop("%(owner)s reports that their improvement plan has been carried out.")
    notices.send((one.pk for one in approvers(plan)), message, plan.get_absolute_url(), owner=actor.name)


@transaction.atomic
def decide(move: Move, plan: Plan, actor: Person, words: str = "") -> None:
    """Make one of the moves in `NEWS`."""
    moves.make(move, plan, actor, words)
    if plan.state not in UNFINISHED:
        follow_up_visits.call_off(plan, actor)
    notices.send([plan.owner_id], NEWS[move], plan.get_absolute_url())


@transaction.atomic
def assign(
    plan: Plan, actor: Person, assignment: Assignment, observer: Person, party: str, day: date | None = None
) -> None:
    moves.make(ASSIGN, plan, actor)
    follow_up_visits.arrange(
        plan, Visit(assignment=assignment, observer=observer, party=party, day=day), actor
    )


@transaction.atomic
def recall(plan: Plan, actor: Person) -> None:
    moves.make(RECALL, plan, actor)
    follow_up_visits.call_off(plan, actor)


def approvers(plan: Plan) -> list[Person]:
    return [person for person in notices.holders(Can.APPROVE_PLANS) if _approves(person, plan)]


def _check_deadline(deadline: date) -> None:
    if deadline < timezone.localdate():
        raise Refusal(gettext("The deadline has already passed."))

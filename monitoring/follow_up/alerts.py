"""Who sees an alert, why it fired, and what can be done with it."""

from functools import reduce
from operator import or_

from django.db import transaction
from django.db.models import Q, QuerySet
from django.forms import model_to_dict
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from accounts.access import Can, scope_of
from accounts.models import Person
from common import audit
from evaluation.models import Party
from evaluation.questions import in_language
from monitoring.follow_up import moves, result_findings
from monitoring.follow_up.moves import Move
from monitoring.models import Alert, Policy, Watch
from scoring import results, visibility

Kind, State = Alert.Kind, Alert.State

# An alert is for those who may see its figures elsewhere.
AUDIENCE: dict[str, Can] = {
    **dict.fromkeys(Kind.values, Can.SEE_RESULTS),
    Kind.PREDICTION: Can.SEE_PREDICTIONS,
    Kind.RESPONSE: Can.SEE_PROGRESS,
    Kind.QUOTA: Can.ARRANGE_VISITS,
}
WHY: dict[str, object] = {
    Kind.LOW: _("The total is %(total)s, below %(limit)s."),
    Kind.FALL: _(
        "The total fell from %(before)s in %(term)s to %(total)s. Chance explains up to %(noise)s points."
    ),
    Kind.DIMENSION: _(
        "Students gave “%(dimension)s” %(score)s, where the college's median is %(usual)s. "
        "It lags the teacher's other dimensions by %(gap)s points."
    ),
    Kind.PARTIES: _(
        "%(high_party)s gave %(high)s and %(low_party)s gave %(low)s: %(gap)s points further apart than they usually are."
    ),
    Kind.PREDICTION: _(
        "In %(section)s students gave %(score)s, and an expert is predicted to give %(predicted)s. "
        "The usual difference is %(usual)s."
    ),
    Kind.PASS_RATE: _("The pass rate is %(rate)s%%, where the college's median is %(usual)s%%."),
    Kind.RESPONSE: _(
        "“%(round)s” closes on %(day)s, and %(done)s of %(due)s ballots (%(percent)s%%) are in."
    ),
    Kind.QUOTA: _(
        "%(party)s have made under %(limit)s%% of their %(due)s visits, and the round closes on %(day)s."
    ),
}


def visible_to(person: Person) -> QuerySet[Alert]:
    """Never an alert about the person: a teacher hears of one only through a plan."""
    kinds = (Q(kind=kind) & scope_of(person, ability).q("department") for kind, ability in AUDIENCE.items())
    return Alert.objects.filter(reduce(or_, kinds)).exclude(teacher=person)


def why(alert: Alert) -> str:
    facts = {
        key: Party(value).label if key.endswith("party") else value for key, value in alert.facts.items()
    }
    if "dimension" in facts:
        facts["dimension"] = in_language(*facts["dimension"])
    return str(WHY[alert.kind]) % facts


def is_quotable(alert: Alert) -> bool:
    """Whether a plan may repeat its explanation: the owner sees no prediction, and may not have seen an earlier total."""
    earlier = result_findings.previous_publication(alert.term) if alert.kind == Kind.FALL else None
    if earlier and alert.teacher:
        return visibility.sees_own(alert.teacher, earlier)
    return alert.kind != Kind.PREDICTION


def _sees(person: Person, alert: Alert) -> bool:
    return alert.teacher_id != person.pk and scope_of(person, AUDIENCE[alert.kind]).covers(
        alert.department_id
    )


def _may_plan(person: Person, alert: Alert) -> bool:
    return _sees(person, alert) and scope_of(person, Can.SEE_RESULTS).covers(alert.department_id)


def _too_early(alert: Alert) -> str | None:
    """A plan would tell its teacher something of their results, so it waits until they may see those."""
    publication = results.publications_of(alert.term).first()
    if alert.teacher and not (publication and visibility.sees_own(alert.teacher, publication)):
        return gettext(
            "A plan can start once the teacher may see their results: published, with their marks locked."
        )
    return None


DISMISS = Move(
    "dismiss",
    _("Dismiss the alert"),
    _("Dismissed the alert"),
    [State.OPEN],
    State.DISMISSED,
    _sees,
    needs_words=True,
)
REOPEN = Move("reopen", _("Reopen the alert"), _("Reopened the alert"), [State.DISMISSED], State.OPEN, _sees)
PLAN = Move(
    "plan", _("Start a plan"), _("Started a plan"), [State.OPEN], State.PLANNED, _may_plan, _too_early
)
MOVES = (DISMISS, REOPEN, PLAN)


def dismiss(alert: Alert, actor: Person, words: str) -> None:
    moves.make(DISMISS, alert, actor, words)


@transaction.atomic
def reopen(alert: Alert, actor: Person) -> None:
    Watch.objects.filter(term=alert.term_id).delete()  # The next sweep checks that its cause still holds.
    moves.make(REOPEN, alert, actor)


def alongside(alert: Alert, person: Person) -> QuerySet[Alert]:
    """This alert and its teacher's other open ones in the term, which one plan answers together."""
    same_teacher = Q(teacher__isnull=False, teacher=alert.teacher_id, term=alert.term_id, state=State.OPEN)
    return visible_to(person).filter(Q(pk=alert.pk) | same_teacher).order_by("pk")


@transaction.atomic
def set_policy(policy: Policy, actor: Person) -> None:
    policy.save()
    settings = ", ".join(f"{name} {value}" for name, value in model_to_dict(policy, exclude=["id"]).items())
    audit.record(actor, gettext_noop("Set the alerts' thresholds"), note=settings)

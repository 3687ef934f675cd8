"""Named ratings: whom a peer, an expert or a leader may rate, and recording a visit."""

from datetime import date, timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Scope, role_scope
from accounts.models import Person, RoleName
from common.errors import Refusal
from evaluation import rounds
from evaluation.answers import AnswerFaults, Filled
from evaluation.models import Party, Questionnaire, Rating, Round, Subject
from evaluation.questions import NOT_ANSWERED, OVERALL

# A term's start is only known roughly.
EARLIEST_VISIT = timedelta(days=120)


def reach(person: Person) -> dict[str, Scope]:
    """Where `person` may rate, by party. Peers are colleagues: they rate within their own department."""
    scopes = {
        Party.EXPERT.value: role_scope(person, RoleName.EXPERT),
        Party.LEADER.value: role_scope(person, RoleName.LEADER),
    }
    if role_scope(person, RoleName.TEACHER):
        taught = person.assignments.filter(ended_at=None).values_list("section__department", flat=True)
        scopes[Party.PEER.value] = Scope(
            departments=frozenset([person.department_id] if person.department_id else taught)
        )
    return {party: scope for party, scope in scopes.items() if scope}


def subjects_for(person: Person) -> QuerySet[Subject]:
    """All that `person` may rate while its round is open. Never their own teaching."""
    allowed = Q(pk=None)
    for party, scope in reach(person).items():
        allowed |= Q(part__party=party) & (
            scope.q("section__department") | scope.q("assignment__teacher__department")
        )
    return Subject.objects.filter(allowed, assignment__ended_at=None).exclude(assignment__teacher=person)


def open_subjects_for(person: Person) -> QuerySet[Subject]:
    return subjects_for(person).filter(part__round__in=rounds.open_rounds())


def needs_overall(party: str) -> bool:
    """The network learns from experts' overall answers."""
    return party == Party.EXPERT


def record_visit(
    subject: Subject, rater: Person, visited_on: date, questionnaire: Questionnaire, form: Filled
) -> bool:
    """Store one visit's form. False if this very form was already stored, as after a double tap."""
    if visited_on > timezone.localdate():
        raise AnswerFaults({"visited_on": _("The visit cannot be in the future.")})
    if subject.part.round.term and visited_on < subject.part.round.term.starts_on - EARLIEST_VISIT:
        raise AnswerFaults({"visited_on": _("That day is before this term.")})
    has_overall = questionnaire.questions[-1].is_overall
    if needs_overall(subject.part.party) and has_overall and form.answers[-1] == NOT_ANSWERED:
        raise AnswerFaults({OVERALL: _("Give your overall rating.")})
    with transaction.atomic():
        # Closing takes this lock too, so no rating slips in after the round's results can be read.
        round_ = Round.objects.select_for_update(no_key=True).get(pk=subject.part.round_id)
        if earlier := subject.ratings.filter(rater=rater, visited_on=visited_on).first():
            if Filled(bytes(earlier.answers), earlier.comment) == form:
                return False
            raise AnswerFaults({"visited_on": _("You have already rated a visit to this class on that day.")})
        if subject.part.party == Party.PEER and subject.ratings.filter(rater=rater).exists():
            raise Refusal(_("You have already rated this class in this round."))
        if round_.state != Round.State.OPEN:
            raise Refusal(_("This round has closed, so your answers were not counted."))
        Rating.objects.create(
            subject=subject, questionnaire=questionnaire, rater=rater, visited_on=visited_on, **form._asdict()
        )
    return True

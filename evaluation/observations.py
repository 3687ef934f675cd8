"""Named ratings: who may rate what, and recording a form."""

from datetime import date, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts import notices
from accounts.access import Scope, role_scope
from accounts.models import Person, RoleName
from common import audit
from common.errors import Refusal
from evaluation import answers, rounds
from evaluation.answers import AnswerFaults, Filled
from evaluation.models import Application, Party, Questionnaire, Rating, Round, Subject, Visit
from evaluation.questions import NOT_ANSWERED, OVERALL

ROLE_OF = {Party.PEER: RoleName.TEACHER, Party.EXPERT: RoleName.EXPERT, Party.LEADER: RoleName.LEADER}
# A term's start is only known roughly.
EARLIEST_VISIT = timedelta(days=120)


class Report(NamedTuple):
    """One filled-in form from a named rater."""

    questionnaire: Questionnaire
    filled: Filled
    visited_on: date
    strengths: str = ""


def reach(person: Person) -> dict[str, Scope]:
    """Where `person` may rate unasked, by party. Peers are colleagues: they rate within their own department."""
    scopes = {party.value: role_scope(person, role) for party, role in ROLE_OF.items()}
    if scopes[Party.PEER]:
        taught = person.assignments.filter(ended_at=None).values_list("section__department", flat=True)
        scopes[Party.PEER] = Scope(
            departments=frozenset([person.department_id] if person.department_id else taught)
        )
    return {party: scope for party, scope in scopes.items() if role_scope(person, ROLE_OF[Party(party)])}


def subjects_for(person: Person) -> QuerySet[Subject]:
    """All that `person` may observe: what is within reach, and what they were assigned. Never their own teaching."""
    allowed = Q(pk=None)
    for party, scope in reach(person).items():
        assigned = Q(assignment__in=person.visits.filter(party=party).values("assignment"))
        nearby = scope.q("section__department") | scope.q("assignment__teacher__department")
        allowed |= Q(part__party=party) & (nearby | assigned)
    return Subject.objects.filter(allowed, assignment__ended_at=None).exclude(about(person))


def own_subjects(teacher: Person) -> QuerySet[Subject]:
    """What `teacher` may assess for themselves."""
    return Subject.objects.filter(about(teacher), part__party=Party.SELF, assignment__ended_at=None)


def about(teacher: Person) -> Q:
    """Subjects that are this person's teaching, or a class that they teach."""
    assignments = teacher.assignments.all()
    return Q(assignment__in=assignments) | Q(assignment=None, section__in=assignments.values("section"))


def while_open(subjects: QuerySet[Subject]) -> QuerySet[Subject]:
    return subjects.filter(part__round__in=rounds.open_rounds())


def record(subject: Subject, rater: Person, report: Report, typist: Person | None = None) -> Rating | None:
    """Store one form. None if this very form was already stored, as after a double tap."""
    report = report._replace(strengths=answers.tidy("strengths", report.strengths))
    _check(subject, report)
    with transaction.atomic():
        # Closing takes this lock too, so no rating slips in after the round's results can be read.
        round_ = Round.objects.select_for_update(no_key=True).get(pk=subject.part.round_id)
        earlier = subject.ratings.filter(rater=rater)
        same_day = earlier.filter(visited_on=report.visited_on).first()
        if same_day and (bytes(same_day.answers), same_day.comment, same_day.strengths) == (
            *report.filled,
            report.strengths,
        ):
            return None
        if round_.state != Round.State.OPEN and not (
            typist and disputed().filter(subject=subject, rater=rater).exists()
        ):
            raise Refusal(_("This round has closed, so your answers were not counted."))
        if not Questionnaire.objects.filter(pk=report.questionnaire.pk).select_for_update(no_key=True):
            raise Refusal(answers.questionnaire_changed())
        _make_room(subject, rater, earlier, same_day)
        rating = Rating.objects.create(
            subject=subject,
            rater=rater,
            typist=typist,
            questionnaire=report.questionnaire,
            visited_on=report.visited_on,
            strengths=report.strengths,
            **report.filled._asdict(),
        )
        _announce(rating)
    return rating


def awaiting_verdict(rater: Person) -> QuerySet[Rating]:
    return rater.ratings.filter(typist__isnull=False, visited_on__isnull=False, verdict="")


def disputed() -> QuerySet[Rating]:
    """Typed-in forms that their raters rejected, and that have not been typed in again."""
    retyped = Rating.objects.filter(
        subject=OuterRef("subject"), rater=OuterRef("rater"), pk__gt=OuterRef("pk")
    )
    return Rating.with_void.filter(~Exists(retyped), verdict=Rating.Verdict.DISPUTED)


@transaction.atomic
def give_verdict(rating: Rating, *, is_right: bool) -> None:
    """The rater confirms a form typed in for them, or disputes it, which voids it."""
    verdict = Rating.Verdict.CONFIRMED if is_right else Rating.Verdict.DISPUTED
    changed = (
        awaiting_verdict(rating.rater).filter(pk=rating.pk).update(verdict=verdict, is_void=not is_right)
    )
    if changed and not is_right:
        section = str(rating.subject.section)
        audit.record(rating.rater, gettext_noop("Disputed a typed-in form"), section)
        message = gettext_noop(
            "%(rater)s disputes the form that you typed in for %(section)s. Please type it in again."
        )
        url = reverse("type-observation", args=[rating.subject_id])
        notices.send(filter(None, [rating.typist_id]), message, url, rater=rating.rater.name, section=section)


def _check(subject: Subject, report: Report) -> None:
    term = subject.part.round.term
    if report.visited_on > timezone.localdate():
        raise AnswerFaults({"visited_on": _("The visit cannot be in the future.")})
    if term and report.visited_on < term.starts_on - EARLIEST_VISIT:
        raise AnswerFaults({"visited_on": _("That day is before this term.")})
    lacks_overall = (
        report.questionnaire.questions[-1].is_overall and report.filled.answers[-1] == NOT_ANSWERED
    )
    if lacks_overall and answers.needs_overall(subject.part.party):
        raise AnswerFaults({OVERALL: _("Give your overall rating.")})


def _make_room(subject: Subject, rater: Person, earlier: QuerySet[Rating], same_day: Rating | None) -> None:
    """A self-assessment replaces the last. A peer rates once, or once for each visit assigned."""
    if subject.part.party == Party.SELF:
        if (
            Application.objects.filter(self_assessment__in=earlier)
            .exclude(state=Application.State.RETURNED)
            .exists()
        ):
            raise Refusal(
                _("This self-assessment went with your application, so it can no longer be changed.")
            )
        earlier.update(is_void=True)
    elif same_day:
        raise AnswerFaults({"visited_on": _("You have already rated a visit to this class on that day.")})
    elif subject.part.party == Party.PEER:
        assigned = Visit.objects.filter(
            assignment=subject.assignment_id, observer=rater, party=Party.PEER
        ).count()
        if earlier.count() >= max(1, assigned):
            raise Refusal(_("You have already rated this class in this round."))


def _announce(rating: Rating) -> None:
    subject = rating.subject
    section = str(subject.section)
    if rating.typist:
        audit.record(rating.typist, gettext_noop("Typed in an observer's form"), section, str(rating.rater))
        message = gettext_noop("Your form for %(section)s has been typed in. Please check it.")
        notices.send([rating.rater_id], message, reverse("my-rating", args=[rating.pk]), section=section)
    if subject.assignment and subject.part.party != Party.SELF and (rating.strengths or rating.comment):
        message = gettext_noop("An observer has left you feedback on %(section)s.")
        notices.send([subject.assignment.teacher_id], message, reverse("my-feedback"), section=section)

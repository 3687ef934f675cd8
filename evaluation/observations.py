"""Named ratings: who may rate what, and recording a form."""

from datetime import date, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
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
from evaluation.models import Application, Party, Questionnaire, Rating, Round, Subject
from evaluation.questions import NOT_ANSWERED, OVERALL

ROLE_OF = {Party.PEER: RoleName.TEACHER, Party.EXPERT: RoleName.EXPERT, Party.LEADER: RoleName.LEADER}
IN_A_FOLLOW_UP = Q(part__round__kind=Round.Kind.FOLLOW_UP)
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
        allowed |= Q(part__party=party) & (nearby & ~IN_A_FOLLOW_UP | assigned)
    return Subject.objects.filter(allowed).exclude(about(person))


def own_subjects(teacher: Person) -> QuerySet[Subject]:
    """What `teacher` may assess for themselves."""
    return Subject.objects.filter(about(teacher), part__party=Party.SELF, assignment__ended_at=None)


def about(teacher: Person) -> Q:
    """Subjects that are this person's teaching, or a class that they teach. Surveys have rules of their own."""
    assignments = teacher.assignments.all()
    classes = Q(assignment=None, section__in=assignments.values("section"), part__round__survey="")
    return Q(assignment__in=assignments) | classes


def while_open(subjects: QuerySet[Subject]) -> QuerySet[Subject]:
    return subjects.filter(part__round__in=rounds.open_rounds(), assignment__ended_at=None)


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
        rejected = disputed().filter(subject=subject, rater=rater).order_by("pk")
        retyped = rejected.filter(visited_on=report.visited_on).first() or rejected.first()
        if not retyped and (
            round_.state != Round.State.OPEN or (subject.assignment and subject.assignment.ended_at)
        ):
            raise Refusal(_("This round has closed, so your answers were not counted."))
        if not Questionnaire.objects.filter(pk=report.questionnaire.pk).select_for_update(no_key=True):
            raise Refusal(answers.questionnaire_changed())
        _make_room(subject, rater, earlier, report.visited_on)
        if retyped:
            Rating.with_void.filter(pk=retyped.pk).update(verdict=Rating.Verdict.RETYPED)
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
    return Rating.with_void.filter(verdict=Rating.Verdict.DISPUTED)


@transaction.atomic
def give_verdict(rating: Rating, *, is_right: bool) -> None:
    """The rater confirms a form typed in for them, or disputes it, which voids it."""
    verdict = Rating.Verdict.CONFIRMED if is_right else Rating.Verdict.DISPUTED
    changed = (
        awaiting_verdict(rating.rater).filter(pk=rating.pk).update(verdict=verdict, is_void=not is_right)
    )
    if changed and not is_right:
        section = str(rating.subject.section)
        audit.record(
            rating.rater, gettext_noop("Disputed a typed-in form")
        )  # With the section it would name an observer.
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


def _make_room(subject: Subject, rater: Person, earlier: QuerySet[Rating], day: date) -> None:
    """A self-assessment replaces the last. A peer rates once, and again only when assigned."""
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
        return
    # One lesson counts once, in whichever of the rater's roles and of the open rounds.
    counted = rater.ratings.filter(subject__assignment=subject.assignment_id, subject__part__counts=True)
    if (earlier | counted if subject.part.counts else earlier).filter(visited_on=day).exists():
        raise AnswerFaults({"visited_on": _("You have already rated a visit to this class on that day.")})
    if subject.part.party == Party.PEER and (last := earlier.order_by("submitted_at").last()):
        assigned = rater.visits.filter(assignment=subject.assignment_id, party=Party.PEER)
        if not assigned.filter(created_at__gt=last.submitted_at).exists():
            raise Refusal(_("You have already rated this class in this round."))


def _announce(rating: Rating) -> None:
    subject = rating.subject
    section = str(subject.section)
    if rating.typist:
        audit.record(rating.typist, gettext_noop("Typed in an observer's form"), section)
        message = gettext_noop("Your form for %(section)s has been typed in. Please check it.")
        notices.send([rating.rater_id], message, reverse("my-rating", args=[rating.pk]), section=section)
    if subject.part.party != Party.SELF and (rating.strengths or rating.comment):
        message = gettext_noop("An observer has left you feedback on %(section)s.")
        teaching = (
            [subject.assignment]
            if subject.assignment
            else subject.rated_section.assignments.filter(ended_at=None)
        )
        notices.send([one.teacher_id for one in teaching], message, reverse("my-feedback"), section=section)

"""An observer confirms or disputes a form that was typed in for them. A disputed one is typed again, or dismissed."""

from datetime import date

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.models import Person
from accounts.notices import notices
from common import audit
from common.errors import Refusal
from evaluation.models import Rating, Round, Subject
from evaluation.questionnaires.answers import AnswerFaults
from evaluation.rounds.subjects import advance_revision

Confirmation = Rating.Confirmation


def awaiting_confirmation(rater: Person) -> QuerySet[Rating]:
    return rater.ratings.filter(typist__isnull=False, visited_on__isnull=False, confirmation="")


@transaction.atomic
def confirm_or_dispute(rating: Rating, *, is_right: bool) -> None:
    """The rater confirms the form, or disputes it, which voids it. Saying the same again changes nothing."""
    confirmation = Confirmation.CONFIRMED if is_right else Confirmation.DISPUTED
    awaiting = awaiting_confirmation(rating.rater).filter(pk=rating.pk)
    if not awaiting.update(confirmation=confirmation, is_void=not is_right):
        if not Rating.with_void.filter(pk=rating.pk, confirmation=confirmation).exists():
            raise Refusal(_("This form no longer awaits your word, so nothing was changed."))
    elif not is_right:
        advance_revision(rating.subject)
        # With the section it would name an observer.
        audit.record(rating.rater, audit.Action.DISPUTE_FORM)
        message = gettext_noop(
            "%(rater)s disputes the form that you typed in for %(section)s. Please type it in again."
        )
        names = {"rater": rating.rater.name, "section": str(rating.subject.section)}
        notices.send(filter(None, [rating.typist_id]), message, page_of(rating), **names)


def unsettled() -> QuerySet[Rating]:
    """Disputed forms that have been neither typed in again nor dismissed."""
    return Rating.with_void.filter(confirmation=Confirmation.DISPUTED)


def page_of(dispute: Rating) -> str:
    return reverse("type-observation", args=[dispute.subject_id], query={"dispute": dispute.pk})


def settle(subject: Subject, rater: Person, day: date, named: Rating | None) -> bool:
    """Close the dispute that a form of this rater and day answers, if any. Call it in the transaction that stores it.

    Only a form that names its dispute can correct the observer or the day.
    """
    waiting = unsettled().filter(subject=subject)
    if named is None:
        return bool(waiting.filter(rater=rater, visited_on=day).update(confirmation=Confirmation.RETYPED))
    if (rater.pk, day) != (named.rater_id, named.visited_on):
        _check_correction(subject.part.round, day)
    _close(named, Confirmation.RETYPED)
    return True


@transaction.atomic
def dismiss(dispute: Rating, actor: Person) -> None:
    """For a form that should never have been typed in. It stays void, and nothing takes its place."""
    _close(dispute, Confirmation.DISMISSED)
    section = str(dispute.subject.section)
    audit.record(actor, audit.Action.DISMISS_FORM, section)
    message = gettext_noop(
        "The form that you disputed for %(section)s stays void, and will not be typed again."
    )
    notices.send([dispute.rater_id], message, reverse("my-rating", args=[dispute.pk]), section=section)


def already_settled() -> str:
    return _("This disputed form has already been typed in again or dismissed.")


def _close(dispute: Rating, confirmation: str) -> None:
    if not unsettled().filter(pk=dispute.pk).update(confirmation=confirmation):
        raise Refusal(already_settled())
    if dispute.typist:
        notices.settle(dispute.typist, page_of(dispute))


def _check_correction(round_: Round, day: date) -> None:
    """A dispute must not be a way in for some other visit."""
    if round_.state != Round.State.CLOSED:
        return
    if Round.objects.filter(pk=round_.pk, term__result_sets__number=1).exists():
        raise Refusal(
            _(
                "This term's results are published, so the observer and the date cannot change. "
                "If they are wrong, dismiss the form."
            )
        )
    if day > timezone.localdate(round_.ends_at):
        raise AnswerFaults({"visited_on": _("That day is after the round closed.")})

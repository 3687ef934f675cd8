"""Single-use codes with which graduates and employers answer. Only a code's hash is stored."""

import unicodedata
from datetime import datetime
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.api.tokens import digest
from accounts.models import Person
from accounts.sign_in.activation import new_code
from common import audit
from common.errors import Refusal
from evaluation.ballots import boxes
from evaluation.models import Link, Receipt, Round, Subject
from evaluation.questionnaires.answers import FilledForm

GROUPS, GROUP_LENGTH = 4, 5  # 99 bits, so neither asking the site nor a copy of the hashes finds one.


@transaction.atomic
def issue(subject: Subject, count: int, expires_at: datetime, actor: Person | None) -> list[str]:
    """Make codes for a subject. This is the only time that they can be read."""
    box = boxes.lock(subject.pk)
    if box.is_sealed or box.deadline <= timezone.now():
        raise Refusal(_("This survey has closed, so it takes no new links."))
    if not max(timezone.now(), box.opens_at) < expires_at <= box.deadline:
        raise Refusal(_("Links must expire at a time still to come, while the survey is open."))
    if count + Link.objects.filter(box=box.id).count() > boxes.MAX_BALLOTS:
        raise Refusal(
            _("A programme can have at most %(limit)d links in one survey.") % {"limit": boxes.MAX_BALLOTS}
        )
    codes = [new_code(GROUPS, GROUP_LENGTH) for _number in range(count)]
    # In the order of their hashes, so that a row's place says nothing of whose slip it was.
    ids = sorted(map(_id_of, codes))
    Link.objects.bulk_create((Link(id=one, box_id=box.id, expires_at=expires_at) for one in ids), 1000)
    audit.record(actor, audit.Action.ISSUE_LINKS, _named(subject), str(count))
    return codes


@transaction.atomic
def withdraw_unused(subject: Subject, actor: Person) -> int:
    boxes.lock(subject.pk)
    count = unused(subject).delete()[0]
    audit.record(actor, audit.Action.WITHDRAW_LINKS, _named(subject), str(count))
    return count


def follow_deadline(round_: Round, old: datetime, new: datetime) -> None:
    """Move the expiry of links that were to last until the close. Those given an earlier one keep it."""
    to_the_minute = (old.replace(second=0, microsecond=0), old)  # As the form shows a time.
    following = Link.objects.filter(box__subject__part__round=round_, expires_at__range=to_the_minute)
    following.update(expires_at=new)


def unused(subject: Subject) -> QuerySet[Link]:
    used = Receipt.objects.filter(box=subject.pk, rater=None).values("token")
    return Link.objects.filter(box=subject.pk).exclude(pk__in=used)


def find(code: str) -> Link:
    """The link, if it can be used now."""
    found = Link.objects.select_related("box__subject__programme").defer("box__answers", "box__comments")
    if (link := found.filter(pk=_id_of(code)).first()) is None:
        raise Refusal(_("This code is not known. Check it against your invitation."))
    if Receipt.objects.filter(box=link.box_id, rater=None, token=link.pk).exists():
        raise Refusal(_("This link has been used, and its answers are in. Each link works once."))
    if link.box.is_sealed or min(link.expires_at, link.box.deadline) <= timezone.now():
        raise Refusal(_("This link has expired. Ask the college for a new one."))
    if timezone.now() < link.box.opens_at:
        raise Refusal(_("This survey has not opened yet. Keep your link, and try again later."))
    return link


@transaction.atomic
def cast(code: str, form: FilledForm, questionnaire_id: UUID) -> None:
    """Cast a link's ballot. It is looked up again under the box's lock, so of two uses at once one fails."""
    box = boxes.lock(find(code).box_id)
    boxes.add(box, form, questionnaire_id, on_paper=False, token=find(code).pk)


def _id_of(code: str) -> UUID:
    """The link's id, however its code was typed, or pasted with the address before it."""
    typed = unicodedata.normalize("NFKC", code).rpartition("#")[2].upper()
    return UUID(digest("".join(filter(str.isalnum, typed)))[:32])


def _named(subject: Subject) -> str:
    return f"{subject.part.round} · {subject.programme}"

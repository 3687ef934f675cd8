"""Replacing a forgotten password through a link that the worker mails.

The office can edit anyone's email address. So a link goes only to one that its owner has also accepted, and
for an administrator or the office only to one that they typed in themselves.
"""

from datetime import timedelta

from axes.utils import reset as forget_failed_sign_ins
from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts.models import PROTECTED_ROLES, ActivationCode, Person, ResetAddress, Role
from accounts.notices import outbox
from accounts.notices.channels import Message
from common.audit import Access, record_access
from common.errors import Refusal

PAUSE = timedelta(minutes=15)  # Between two links to one person.


def is_offered() -> bool:
    """Whether links can be sent. They need the public address: a Host header is its sender's choice."""
    return bool(settings.EMAIL_HOST and settings.PUBLIC_URL)


def can_reach(person: Person) -> bool:
    return _usable().filter(person=person).exists()


def accept_address(person: Person, *, is_own_choice: bool = True) -> None:
    if is_own_choice or not can_reach(person):
        values = {"email": person.email, "is_own_choice": is_own_choice}
        ResetAddress.objects.update_or_create(person=person, defaults=values)


@transaction.atomic
def set_address(person: Person, email: str) -> None:
    person.email = email
    person.save(update_fields=["email"])
    accept_address(person)
    record_access(person, Access.EMAIL)


def ask(code: str) -> None:
    """Request a link. It is one statement with no answer for any ID, so that asking reveals no account."""
    now = timezone.now()
    due = _usable().filter(Q(asked_at=None) | Q(asked_at__lt=now - PAUSE), person__code=code)
    due.update(asked_at=now, language=translation.get_language(), awaits_email=True)


def queue_links() -> None:
    asking = ResetAddress.objects.filter(awaits_email=True)
    for person_id in asking.values_list("pk", flat=True):
        with transaction.atomic():
            if asking.filter(pk=person_id).update(awaits_email=False):
                outbox.add_password_link(person_id)


def wording(person: Person) -> Message | None:
    """The message with a new link, so that no link is ever stored. None if the address is no longer usable."""
    if (address := _usable().filter(person=person, email=person.email).first()) is None:
        return None
    path = reverse("reset-password", args=[person.pk, default_token_generator.make_token(person)])
    with translation.override(address.language):
        request = _(
            "Someone asked for a new password for the ID %(id)s. To choose one, open this link within an hour."
        )
        paragraphs = [
            request % {"id": person.code},
            settings.PUBLIC_URL + path,
            _("If it was not you, ignore this message. Your password stays as it is."),
        ]
        return Message(_("Teaching evaluation: set a new password"), "\n\n".join(paragraphs))


def forget_old_requests() -> None:
    """A link that could not be sent within the pause is given up, and may be asked for again."""
    long_ago = timezone.now() - PAUSE
    ResetAddress.objects.filter(asked_at__lt=long_ago).update(asked_at=None, awaits_email=False)
    outbox.password_links().filter(queued_at__lt=long_ago).delete()


def holder(person_id: int, token: str) -> Person:
    """The person whose link this is. It lasts an hour, or until the password or the address changes."""
    person = Person.objects.filter(pk=person_id, is_active=True).first()
    if person is None or not default_token_generator.check_token(person, token) or not can_reach(person):
        raise Refusal(_("This link has been used or has expired. Ask for a new one."))
    return person


@transaction.atomic
def reset(person_id: int, token: str, password: str) -> Person:
    """Set a password through a link. Of two uses at once, the second is refused."""
    Person.objects.select_for_update(no_key=True).filter(pk=person_id).first()
    person = holder(person_id, token)
    replace_password(person, password, Access.RESET)
    return person


@transaction.atomic
def replace_password(person: Person, password: str, how: Access) -> None:
    """Set a password, and shut everyone else out: the account's sessions, API tokens and activation code end."""
    person.set_password(password)
    person.save(update_fields=["password"])
    person.api_tokens.all().delete()
    ActivationCode.objects.filter(person=person).delete()
    forget_failed_sign_ins(username=person.code)
    record_access(person, how)


def _usable() -> QuerySet[ResetAddress]:
    protected = Role.objects.filter(name__in=PROTECTED_ROLES).values("person")
    trusted = Q(is_own_choice=True) | ~Q(person__in=protected)
    return ResetAddress.objects.filter(trusted, person__is_active=True, email=F("person__email"))

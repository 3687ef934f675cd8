"""Replacing a forgotten password through a link that the worker mails.

The office can edit anyone's email address. So a link goes only to one that its owner has also accepted.
"""

import logging
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused

from axes.utils import reset as forget_failed_sign_ins
from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core import mail
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from accounts.models import Person, ResetAddress
from common.audit import Access, record_access
from common.errors import Refusal

PAUSE = timedelta(minutes=15)  # Between two links to one person.

logger = logging.getLogger(__name__)


def is_offered() -> bool:
    """A link is never built from a request's Host header, which its sender chooses."""
    return bool(settings.EMAIL_HOST and settings.PUBLIC_URL)


def accept_address(person: Person) -> None:
    ResetAddress.objects.update_or_create(person=person, defaults={"email": person.email})


@transaction.atomic
def set_address(person: Person, email: str) -> None:
    person.email = email
    person.save(update_fields=["email"])
    accept_address(person)
    record_access(person, Access.EMAIL)


def ask(code: str) -> None:
    """One statement and no answer, whoever the ID belongs to, so that asking reveals no account."""
    now = timezone.now()
    due = _usable().filter(Q(asked_at=None) | Q(asked_at__lt=now - PAUSE), person__code=code)
    due.update(asked_at=now, language=translation.get_language(), awaits_email=True)


def send_links() -> None:
    waiting = _usable().filter(awaits_email=True, asked_at__isnull=False)
    for request in waiting.select_related("person"):
        own_row = ResetAddress.objects.filter(pk=request.pk)
        if not own_row.filter(awaits_email=True).update(awaits_email=False):
            continue  # Another worker has it.
        try:
            with translation.override(request.language):
                _send_link(request.person)
        except (SMTPRecipientsRefused, SMTPDataError, ValueError):
            logger.warning("The mail server refused the password link for %s", request.person.code)
        except OSError:
            own_row.update(awaits_email=True)
            raise


def forget_old_requests() -> None:
    """A link that could not be sent within the pause is given up, and may be asked for again."""
    ResetAddress.objects.filter(asked_at__lt=timezone.now() - PAUSE).update(asked_at=None, awaits_email=False)


def holder(person_id: int, token: str) -> Person:
    """A token lasts an hour, and ends as soon as the password or the address changes."""
    person = Person.objects.filter(pk=person_id, is_active=True).first()
    if person is None or not default_token_generator.check_token(person, token):
        raise Refusal(_("This link has been used or has expired. Ask for a new one."))
    return person


@transaction.atomic
def replace_password(person: Person, password: str, how: Access) -> None:
    """Whoever else had got into the account loses it: its sessions and its API tokens end."""
    person.set_password(password)
    person.save(update_fields=["password"])
    person.api_tokens.all().delete()
    forget_failed_sign_ins(username=person.code)
    record_access(person, how)


def _usable() -> QuerySet[ResetAddress]:
    return ResetAddress.objects.filter(person__is_active=True, email=F("person__email"))


def _send_link(person: Person) -> None:
    path = reverse("reset-password", args=[person.pk, default_token_generator.make_token(person)])
    request = _(
        "Someone asked for a new password for the ID %(id)s. To choose one, open this link within an hour."
    )
    paragraphs = [
        request % {"id": person.code},
        settings.PUBLIC_URL + path,
        _("If it was not you, ignore this message. Your password stays as it is."),
    ]
    mail.send_mail(
        _("Teaching evaluation: set a new password"), "\n\n".join(paragraphs), None, [person.email]
    )

"""Telling people things: on their home page, and by email where SMTP is set."""

import logging
from collections.abc import Iterable
from datetime import timedelta
from smtplib import SMTPRecipientsRefused

from django.conf import settings
from django.core import mail
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Notice, Person

SHOWN_FOR = timedelta(days=60)
EMAILS_PER_SWEEP = 500

logger = logging.getLogger(__name__)


def send(person_ids: Iterable[int], message: str, url: str = "", **arguments: str | int) -> int:
    """`message` is marked with gettext_noop. It may go by email, so keep scores and answers out of it."""
    shared = {
        "message": message,
        "arguments": arguments,
        "url": url,
        "awaits_email": bool(settings.EMAIL_HOST),
    }
    return len(Notice.objects.bulk_create((Notice(person_id=one, **shared) for one in set(person_ids)), 5000))


def unread(person: Person) -> QuerySet[Notice]:
    return person.notices.filter(is_read=False, created_at__gt=timezone.now() - SHOWN_FOR).order_by("-pk")


def send_emails() -> None:
    """Each notice is claimed before it is sent, so two workers never both send it."""
    waiting = Notice.objects.filter(awaits_email=True)
    if not settings.EMAIL_HOST or not waiting.exists():
        return
    waiting.filter(person__email="").update(awaits_email=False)
    with mail.get_connection() as connection:
        for notice in waiting.select_related("person").order_by("pk")[:EMAILS_PER_SWEEP]:
            if not waiting.filter(pk=notice.pk).update(awaits_email=False):
                continue
            link = settings.PUBLIC_URL and settings.PUBLIC_URL + (notice.url or "/")
            try:
                mail.send_mail(
                    _("Teaching evaluation"),
                    f"{notice}\n\n{link}",
                    None,
                    [notice.person.email],
                    connection=connection,
                )
            except (SMTPRecipientsRefused, ValueError):
                logger.warning("The mail server refused the address of %s", notice.person.code)
            except OSError:
                Notice.objects.filter(pk=notice.pk).update(awaits_email=True)
                raise

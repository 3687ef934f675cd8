"""Telling people things: in their inbox, and by email where SMTP is set."""

import logging
from collections.abc import Iterable
from smtplib import SMTPDataError, SMTPRecipientsRefused
from typing import Any

from django.conf import settings
from django.core import mail
from django.db.models import Count, OuterRef, Q, QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from accounts.access import COLLEGE_WIDE, WITHIN_SCOPE, Can
from accounts.models import Notice, Person
from common.queries import compiled_once

PERMANENT_FAILURE = 500  # SMTP's codes from here on.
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


def holders(ability: Can) -> QuerySet[Person]:
    """Those who can sign in and have the ability somewhere."""
    if ability in COLLEGE_WIDE:
        roles = Q(roles__name__in=COLLEGE_WIDE[ability], roles__department=None)
    else:
        roles = Q(roles__name__in=WITHIN_SCOPE[ability])
    return Person.objects.filter(roles, is_active=True).distinct()


def holders_over(ability: Can, department: int | OuterRef | None) -> QuerySet[Person]:
    """Those whose ability reaches this department, or with None the whole college."""
    reaches = Q(roles__department=None) | Q(roles__department=department)
    return Person.objects.filter(reaches, roles__name__in=WITHIN_SCOPE[ability], is_active=True).distinct()


def unread(person: Person) -> QuerySet[Notice]:
    return person.notices.filter(is_read=False).order_by("-pk")


def settle(person: Person, url: str) -> None:
    """The person has done what the page at `url` asked, so the notices that lead there are read."""
    unread(person).filter(url=url).update(is_read=True)


def count_unread(person: Person) -> int:
    return sum(count for (count,) in _count_unread(person.pk))


@compiled_once
def _count_unread(person_id: int) -> QuerySet[Notice, Any]:
    own = Notice.objects.filter(person=person_id, is_read=False)
    return own.values("person").annotate(count=Count("pk")).values_list("count")


def send_emails() -> None:
    """Each notice is claimed before it is sent, so two workers never both send it."""
    waiting = Notice.objects.filter(awaits_email=True)
    if not settings.EMAIL_HOST or not waiting.exists():
        return
    waiting.filter(Q(person__email="") | Q(person__is_active=False)).update(awaits_email=False)
    with mail.get_connection() as connection:
        for notice in waiting.select_related("person").order_by("pk")[:EMAILS_PER_SWEEP]:
            if not waiting.filter(pk=notice.pk).update(awaits_email=False):
                continue
            try:
                mail.send_mail(*_email(notice), None, [notice.person.email], connection=connection)
            except (SMTPRecipientsRefused, ValueError):
                logger.warning("The mail server refused the address of %s", notice.person.code)
            except OSError as error:
                # A message that is refused for good must not hold up those behind it.
                if isinstance(error, SMTPDataError) and error.smtp_code >= PERMANENT_FAILURE:
                    logger.warning("The mail server refused a notice to %s", notice.person.code)
                    continue
                Notice.objects.filter(pk=notice.pk).update(awaits_email=True)
                raise


def _email(notice: Notice) -> tuple[str, str]:
    """Its subject and text, in every language: only the reader's browser knows which they read."""
    subjects, texts = [], []
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            subjects.append(_("Teaching evaluation"))
            texts.append(str(notice))
    link = settings.PUBLIC_URL and settings.PUBLIC_URL + (notice.url or "/")
    return " / ".join(subjects), "\n\n".join(dict.fromkeys([*texts, link]))

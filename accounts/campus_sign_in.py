"""Signing in through the campus's own service. It says who someone is; it never makes an account."""

import logging
import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from django.conf import settings
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from accounts.models import Person
from common.audit import Access, record_access
from common.errors import Refusal

QUERY = re.compile(r"\?\S+")  # It may hold a ticket.

logger = logging.getLogger(__name__)


class NoAccount(Refusal):
    """The campus knows this person, but they may not sign in here."""


class Attempt(NamedTuple):
    """A sign-in under way. The browser keeps it, so one that is never finished leaves nothing on the server."""

    next: str
    state: str
    secret: str

    @property
    def return_url(self) -> str:
        return settings.PUBLIC_URL + reverse("campus-return")


def begin(next_url: str) -> tuple[Attempt, str]:
    """A new attempt, and the address to which the browser goes with it."""
    attempt = Attempt(next_url, secrets.token_hex(16), secrets.token_urlsafe(48))
    with _provider() as provider:
        return attempt, provider.sign_in_url(attempt)


def finish(attempt: Attempt | None, answer: Mapping[str, Any]) -> Person:
    """The person for whom the service vouches. `answer` is the query with which it sent the browser back."""
    if attempt is None or not constant_time_compare(attempt.state, answer.get("state", "")):
        raise Refusal(_("This sign-in took too long, or was started in another window. Try again."))
    with _provider() as provider:
        code = str(provider.identify(attempt, answer)).strip()
    person = Person.objects.filter(code=code).first()
    if person is None or not person.is_active:
        record_access(person, Access.FAILED)
        message = (
            _("The account with the ID %(id)s has been deactivated. Ask the academic affairs office.")
            if person
            else _("Nobody here has the ID %(id)s. Ask the academic affairs office to add you.")
        )
        raise NoAccount(message % {"id": code})
    record_access(person, Access.CAMPUS)
    return person


def sign_out_url() -> str:
    """Where the campus session is ended, or nothing if the service has no such page or does not answer."""
    try:
        with _provider() as provider:
            return provider.sign_out_url(settings.PUBLIC_URL + reverse("login"))
    except Refusal:
        return ""


@contextmanager
def _provider() -> Iterator[ModuleType]:
    provider = import_module(f"accounts.providers.{settings.CAMPUS_PROVIDER}")
    try:
        yield provider
    except provider.FAULTS as fault:
        logger.warning("Campus sign-in failed: %s: %.300r", type(fault).__name__, QUERY.sub("", str(fault)))
        raise Refusal(_("The campus sign-in service did not confirm who you are. Try again.")) from fault

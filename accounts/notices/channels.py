"""The channels that carry notices: what one must do, how it can fail, and email."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from smtplib import SMTPDataError, SMTPRecipientsRefused, SMTPResponseException
from typing import Any, NamedTuple, Protocol

from django.conf import settings
from django.core import mail
from django.db.models import Q
from django.utils.encoding import force_str
from django.utils.translation import gettext_lazy as _

from accounts.models import Person

# A code of 5xx should mean "never", but QQ answers 550 to a sender who is merely too fast. So the words decide.
NO_SUCH_MAILBOX = re.compile(
    r"^5.*(\b5\.1\.[13]\b|(mailbox|user) not found|no such user|user unknown|unknown user|not exist)",
    re.IGNORECASE | re.DOTALL,
)
# Postfix and Sendmail refuse a sender only at RCPT, and in the same words as a recipient.
BAD_SENDER = re.compile(r"^5.*(\b5\.1\.[78]\b|sender (address|verify))", re.IGNORECASE | re.DOTALL)
ADDRESS = re.compile(r"[^\s<>]+@[^\s<>]+")


class Message(NamedTuple):
    subject: str
    text: str


class Unavailable(Exception):
    """The service takes no message at all just now."""


class Declined(Exception):
    """The service did not take this message. It may later."""


class Undeliverable(Exception):
    """The person has no such address, so trying again is of no use."""


Deliver = Callable[[Person, Message], None]


class Channel(Protocol):
    name: str
    label: object
    reaches: Q  # The people who have an address on it.

    def is_set_up(self) -> bool: ...

    def connect(self) -> AbstractContextManager[Deliver]: ...


class Email:
    name = "email"
    label: object = _("Outgoing mail")
    reaches = ~Q(email="")

    def is_set_up(self) -> bool:
        return bool(settings.EMAIL_HOST)

    @contextmanager
    def connect(self) -> Iterator[Deliver]:
        try:
            with mail.get_connection() as connection:
                yield partial(_deliver, connection)
        except SMTPResponseException as error:
            raise Unavailable(_answer(error.smtp_code, error.smtp_error)) from error
        except (OSError, UnicodeError) as error:  # smtplib sends only a password that is ASCII.
            raise Unavailable(f"{type(error).__name__}: {error}") from error


def _deliver(connection: Any, person: Person, wording: Message) -> None:
    try:
        mail.send_mail(wording.subject, wording.text, None, [person.email], connection=connection)
    except SMTPRecipientsRefused as error:
        [answer] = (_answer(*refusal) for refusal in error.recipients.values())
        if BAD_SENDER.match(answer):
            raise Unavailable(answer) from error
        raise (Undeliverable if NO_SUCH_MAILBOX.match(answer) else Declined)(answer) from error
    except SMTPDataError as error:
        raise Declined(_answer(error.smtp_code, error.smtp_error)) from error
    except ValueError as error:  # The faulty address may be the sender's own.
        raise Declined(ADDRESS.sub("…", str(error))) from error


def _answer(code: int, words: bytes | str) -> str:
    """Without addresses: whoever reads it must not learn who was reminded to rate."""
    return f"{code} {ADDRESS.sub('…', force_str(words, errors='replace'))}"

"""The interface of a channel that carries notices, such as email, and the ways in which it can fail."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from django.db.models import Q

from accounts.models import Person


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

"""Putting messages into the outbox, and seeing what waits there."""

from collections.abc import Sequence

from django.db.models import QuerySet

from accounts.models import Notice, OutboxMessage, Person
from accounts.notices.channels import Channel, Email
from common.queries import among

EMAIL = Email()
CHANNELS: list[Channel] = [EMAIL]


def channels() -> list[Channel]:
    return [channel for channel in CHANNELS if channel.is_set_up()]


def add_notices(notices: Sequence[Notice]) -> None:
    """Queue each notice on every channel that reaches its person."""
    for channel in channels():
        people = reached_by(channel).filter(pk__in=among(notice.person_id for notice in notices))
        reached = set(people.values_list("pk", flat=True))
        messages = (
            OutboxMessage(channel=channel.name, person_id=notice.person_id, notice=notice)
            for notice in notices
            if notice.person_id in reached
        )
        OutboxMessage.objects.bulk_create(messages, 5000)


def add_password_link(person_id: int) -> None:
    OutboxMessage.objects.create(channel=EMAIL.name, person_id=person_id)


def password_links() -> QuerySet[OutboxMessage]:
    return OutboxMessage.objects.filter(notice=None)


def waiting(channel: Channel) -> QuerySet[OutboxMessage]:
    return OutboxMessage.objects.filter(channel=channel.name)


def reached_by(channel: Channel) -> QuerySet[Person]:
    return Person.objects.filter(channel.reaches, is_active=True)

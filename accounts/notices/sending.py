"""Emptying the outbox, as fast as each service allows.

A message leaves the outbox only after the service has taken it. So a sender that is killed loses nothing,
and at worst its last message goes twice.
"""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from accounts.models import ChannelState, OutboxMessage
from accounts.notices import notices, outbox
from accounts.notices.channels import Channel, Declined, Deliver, Unavailable, Undeliverable
from accounts.sign_in import recovery

MESSAGES_PER_LEASE = 500
LONGEST_DELIVERY = timedelta(minutes=5)  # A sender who is quiet for longer has died.
DECLINED_IN_A_ROW = 3  # So many mean a limit on the sender, whatever the service calls it.
LONGEST_PAUSE = timedelta(minutes=15)  # Of a channel.
LONGEST_DELAY = timedelta(hours=4)  # Of one message.
MOST_TRIES = 40  # These take at least five days.

logger = logging.getLogger(__name__)


class Lease:
    """One sender's sole use of a channel."""

    def __init__(self, state: ChannelState) -> None:
        self.state = state

    def take(self) -> bool:
        return self.state.held_until <= timezone.now() and self.hold()

    def hold(self, duration: timedelta = LONGEST_DELIVERY) -> bool:
        """Store the state and keep the channel for so long. False if another sender has taken it."""
        state, until = self.state, timezone.now() + duration
        ours = ChannelState.objects.filter(pk=state.pk, held_until=state.held_until)
        stored = {name: getattr(state, name) for name in ("failures", "paused_until", "error", "error_at")}
        state.held_until = until
        return bool(ours.update(held_until=until, **stored))

    def note(self, error: Exception) -> None:
        self.state.error, self.state.error_at = str(error).replace("\0", "")[:300], timezone.now()
        logger.warning("A message was not sent by %s: %r", self.state.name, self.state.error)

    def pause(self) -> None:
        self.state.paused_until = _back_off(self.state.failures, LONGEST_PAUSE)
        self.state.failures += 1


def send_waiting() -> None:
    recovery.queue_links()
    for channel in outbox.channels():
        if not outbox.waiting(channel).exists():
            continue
        lease = Lease(ChannelState.objects.get_or_create(name=channel.name)[0])
        if lease.take():
            try:
                _send_due(channel, lease)
            finally:
                lease.hold(timedelta(0))


def _send_due(channel: Channel, lease: Lease) -> None:
    outbox.waiting(channel).exclude(person__in=outbox.reached_by(channel)).delete()
    if not (due := list(_due(channel, lease.state)[:MESSAGES_PER_LEASE])):
        return
    try:
        with channel.connect() as deliver:
            _send_each(due, deliver, lease)
    except Unavailable as error:
        lease.note(error)
        lease.pause()


def _due(channel: Channel, state: ChannelState) -> QuerySet[OutboxMessage]:
    """Someone is waiting for a password link, so it goes first, and even during a pause."""
    now = timezone.now()
    due = outbox.waiting(channel).filter(Q(notice=None) if state.paused_until > now else Q(), due_at__lte=now)
    links_first = Q(notice__isnull=False)
    return due.alias(later=links_first).select_related("person", "notice").order_by("later", "tries", "pk")


def _send_each(messages: Iterable[OutboxMessage], deliver: Deliver, lease: Lease) -> None:
    declined = 0
    for message in messages:
        if not lease.hold():
            return
        try:
            _send(message, deliver)
        except Undeliverable as error:
            lease.note(error)
            _give_up(message)
        except Declined as error:
            lease.note(error)
            _put_off(message)
            if (declined := declined + 1) == DECLINED_IN_A_ROW:
                lease.pause()
                return
        else:
            lease.state.failures = declined = 0
            message.delete()


def _send(message: OutboxMessage, deliver: Deliver) -> None:
    wording = notices.wording(message.notice) if message.notice else recovery.wording(message.person)
    if wording:
        deliver(message.person, wording)


def _put_off(message: OutboxMessage) -> None:
    if message.tries + 1 >= MOST_TRIES:
        _give_up(message)
    else:
        due_at = _back_off(message.tries, LONGEST_DELAY)
        OutboxMessage.objects.filter(pk=message.pk).update(tries=F("tries") + 1, due_at=due_at)


def _give_up(message: OutboxMessage) -> None:
    logger.warning("Gave up a message to %s by %s", message.person.code, message.channel)
    message.delete()


def _back_off(failures: int, longest: timedelta) -> datetime:
    seconds = min(settings.SWEEP_SECONDS * 2**failures, longest.total_seconds())
    return timezone.now() + timedelta(seconds=seconds)

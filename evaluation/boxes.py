"""What a ballot box holds, and its one-way seal.

Answer vectors lie end to end in sorted order, and comments are sorted apart from them. So a box's content
depends only on which ballots it holds, never on who cast them or when.
"""

from bisect import bisect
from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evaluation.answers import Filled
from evaluation.models import Box, Comment

MAX_BALLOTS = 5000


def with_vector(packed: bytes, vector: bytes) -> bytes:
    width = len(vector)
    starts = range(0, len(packed), width)
    at = width * bisect(starts, vector, key=lambda start: packed[start : start + width])
    return packed[:at] + vector + packed[at:]


def pack(ballots: Collection[Filled]) -> tuple[bytes, list[str]]:
    """The answers and comments of a box that holds just these ballots."""
    return b"".join(sorted(ballot.answers for ballot in ballots)), sorted(
        b.comment for b in ballots if b.comment
    )


@transaction.atomic
def seal(boxes: QuerySet[Box]) -> None:
    """Seal `boxes` under the lock that a submit takes, so that no ballot arrives after answers can be read."""
    unsealed = boxes.filter(is_sealed=False).order_by("pk").select_for_update(of=["self"])
    rows = list(unsealed.values_list("pk", "revision", "comments", "count", "subject__part__round__floor"))
    releasable = [row[:3] for row in rows if row[3] >= row[4]]
    Comment.objects.bulk_create(
        (
            Comment(box_id=box, revision=revision, text=text)
            for box, revision, texts in releasable
            for text in texts
        ),
        5000,
    )
    _update((row[0] for row in releasable), comments=[])
    _update((row[0] for row in rows), is_sealed=True)


def seal_overdue() -> None:
    """Whoever is about to read results calls this, so that nothing waits for the scheduler."""
    overdue = Box.objects.filter(is_sealed=False, deadline__lte=timezone.now())
    if overdue.exists():
        seal(overdue)


def _update(box_ids: Iterable[int], **fields: object) -> None:
    Box.objects.filter(pk__in=list(box_ids)).update(**fields)

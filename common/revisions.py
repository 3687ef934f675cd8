"""A term's revision: the one answer to "has this term changed?".

It is a number that grows with every committed change to what the term's results rest on. Whoever keeps something
worked out from a term takes the revision first, stores it alongside, and works again once it differs.
A ballot never advances it, since that would date the ballot: its box's seal does.
"""

from django.db import transaction
from django.db.models import F, Sum

from common.models import RevisionCount


def of(term_id: int) -> int:
    """The term's revision. To count deadlines that have just passed, use `released.revision`."""
    return changes_to(term_id) + changes_to(None)


def changes_to(term_id: int | None) -> int:
    """How many changes concerned this term alone, or with None every term."""
    total: int = RevisionCount.objects.filter(term_id=term_id).aggregate(sum=Sum("count", default=0))["sum"]
    return total


@transaction.atomic(savepoint=False)
def advance(term_id: int | None) -> None:
    """Count a change to the term. Call it in the change's own transaction, so that both commit or neither.

    It takes a row that nobody else holds, or adds one. So it never waits, and cannot deadlock under any other lock.
    """
    counts = RevisionCount.objects.filter(term_id=term_id)
    if free := counts.select_for_update(skip_locked=True).first():
        counts.filter(pk=free.pk).update(count=F("count") + 1)
    else:
        counts.create(term_id=term_id, count=1)


def advance_all() -> None:
    """Count a change to what all terms share: people, departments, courses, rules or models."""
    advance(None)

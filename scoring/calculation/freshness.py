"""Whether a draft is out of date.

A cheap stamp changes whenever anything that scores rest on may have. Only then is the term calculated again
to find out, and the answer is kept until the stamp next changes.
"""

import hashlib

from django.db.models import Count, Max, Q, Sum

from campus.models import Term
from common.audit import Action
from common.models import AuditEntry
from evaluation.ballots import boxes, released
from evaluation.models import Box, Rating
from scoring.calculation.result_rows import ResultRows
from scoring.calculation.term_results import calculate
from scoring.models import ResultSet
from scoring.rules import rule_sets

# Frequent entries that change no input. Any other action, however new, is taken to be a change.
HARMLESS = (
    Action.EXPORT,
    Action.MAKE_BACKUP,
    Action.RESTORE_BACKUP,
    Action.PREVIEW_RULES,
    Action.COMPUTE_DRAFT,
    Action.LOCK_MARKS,
    Action.SEND_REMINDERS,
    Action.HIDE_COMMENTS,
    Action.ADD_MEMBERS,
    Action.REMOVE_MEMBERS,
    Action.ISSUE_LINKS,
    Action.WITHDRAW_LINKS,
    Action.ACT_ON_ALERT,
    Action.ACT_ON_PLAN,
    Action.ACT_ON_APPEAL,
    Action.SET_THRESHOLDS,
    Action.ACT_ON_REPLY,
    Action.ISSUE_CODES,
    Action.REVOKE_TOKEN,
)


def stamp(term: Term) -> str:
    """People's changes are all in the audit log. Ratings and the clock's seals are not, so they are counted."""
    boxes.seal_overdue()
    parts = released.summative_parts(term)
    state = (
        rule_sets.for_draft(term).version,
        # Counted as well, because on PostgreSQL a lower id can commit after a higher one.
        AuditEntry.objects.exclude(action__in=HARMLESS).aggregate(Count("pk"), Max("at")),
        Rating.objects.filter(subject__part__in=parts).aggregate(Count("pk"), Max("submitted_at")),
        Box.objects.filter(subject__part__in=parts).aggregate(
            sealed=Count("pk", filter=Q(is_sealed=True)), ballots=Sum("count", filter=Q(is_sealed=True))
        ),
    )
    return hashlib.sha256(repr(state).encode()).hexdigest()


def last_known(draft: ResultSet) -> bool | None:
    """Whether the draft is out of date, or None if only `is_outdated` can tell."""
    return draft.is_outdated if stamp(draft.term) == draft.stamp else None


def is_outdated(draft: ResultSet) -> bool:
    if (now := stamp(draft.term)) != draft.stamp:
        rule_set = rule_sets.for_draft(draft.term)
        fingerprint = ResultRows(calculate(draft.term, rule_set.rules)).fingerprint(rule_set.version)
        draft.stamp, draft.is_outdated = now, fingerprint != draft.fingerprint
        ResultSet.objects.filter(pk=draft.pk).update(stamp=now, is_outdated=draft.is_outdated)
    return draft.is_outdated

"""Response over time, from counts that the scheduler takes: one per round, department and day."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Max, QuerySet, Sum
from django.utils import timezone

from accounts.access import COLLEGE, Scope
from accounts.models import Department
from campus.models import Term
from evaluation.models import Round
from evaluation.rounds import progress
from evaluation.rounds.progress import Completion
from reports.models import ResponseCount

RECOUNT_AFTER = timedelta(minutes=15)
GIVE_UP_AFTER = timedelta(days=7)  # From the close. A round with no ballots to count never gets a row.


def sweep() -> None:
    """Count each open round again now and then, and each closed one a last time."""
    now = timezone.now()
    begun = Round.objects.filter(opens_at__lte=now, imported_for="", section=None, term__isnull=False)
    for round_ in begun.annotate(last=Max("response_counts__counted_at")):
        due = round_.ends_at if round_.ends_at <= now else now - RECOUNT_AFTER
        if due > now - GIVE_UP_AFTER and (round_.last is None or round_.last < due):
            count(round_, now)


def count(round_: Round, now: datetime) -> None:
    ids = dict(Department.objects.values_list("name", "pk"))
    day = timezone.localdate(min(now, round_.ends_at))
    ResponseCount.objects.bulk_create(
        [
            ResponseCount(
                round=round_, department_id=ids[one.of], day=day, done=one.done, due=one.due, counted_at=now
            )
            for one in progress.by_department(progress.by_part(round_, COLLEGE))
            if one.of in ids
        ],
        update_conflicts=True,
        unique_fields=["round", "day", "department"],
        update_fields=["done", "due", "counted_at"],
    )


def counted_rounds(term: Term, scope: Scope) -> list[Round]:
    """The term's rounds that have counts, the one opened last first."""
    return list(term.rounds.filter(pk__in=_within(scope).values("round")).order_by("-opens_at", "-pk"))


def over_time(round_: Round, scope: Scope) -> dict[str, Any]:
    """Day by day, and the departments at the last count, the one furthest behind first."""
    counts = _within(scope).filter(round=round_)
    days = counts.values_list("day").annotate(Sum("done"), Sum("due")).order_by("day")
    by_day = [Completion(*row) for row in days]
    last = list(counts.filter(day=by_day[-1].of).select_related("department"))
    departments = (Completion(one.department, one.done, one.due) for one in last)
    return {
        "round": round_,
        "days": by_day,
        "now": by_day[-1],
        "counted_at": max(one.counted_at for one in last),
        "departments": sorted(departments, key=lambda one: (one.percent, one.of.name)),
    }


def _within(scope: Scope) -> QuerySet[ResponseCount]:
    return ResponseCount.objects.filter(scope.q("department"))

"""What deserves an alert while a round runs: response and visits that lag as the deadline nears."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from accounts.access import COLLEGE
from accounts.models import Department
from campus.models import Term
from common.web.templatetags import figure
from evaluation.models import Round
from evaluation.observations import quotas, visits
from evaluation.rounds import lifecycle, progress
from monitoring.alerts.result_findings import Finding
from monitoring.models import Alert, Thresholds


def closing(term: Term, days: int) -> QuerySet[Round]:
    """The rounds that close within so many days. One for a single section is left to its teacher."""
    return _open(term).filter(closes_at__lte=timezone.now() + timedelta(days=days))


def in_rounds(term: Term, thresholds: Thresholds) -> Iterator[Finding]:
    if thresholds.response:
        yield from _response(term, thresholds.response, thresholds.response_days)
    if thresholds.quota:
        yield from _quota(term, thresholds.quota, thresholds.quota_days)


def _open(term: Term) -> QuerySet[Round]:
    return lifecycle.open_rounds().filter(term=term, section=None)


def _response(term: Term, limit: int, days: int) -> Iterator[Finding]:
    for round_ in closing(term, days):
        ids = dict(Department.objects.values_list("name", "pk"))
        for one in progress.by_department(progress.by_part(round_, COLLEGE)):
            if one.due and one.percent < limit:
                facts = {
                    "round": round_.name,
                    "done": one.done,
                    "due": one.due,
                    "percent": figure(one.percent, 1),
                }
                facts |= {"day": _day(round_), "limit": limit}
                yield Finding(Alert.Kind.RESPONSE, facts, ids[one.of], about=round_.pk)


def _quota(term: Term, limit: int, days: int) -> Iterator[Finding]:
    """Finds lagging visits by party and department, without a count from which a teacher might tell who came."""
    for party, quota in quotas.of_term(term).items():
        last = _open(term).filter(parts__party=party).order_by("closes_at").last()
        if last is None or last not in closing(term, days):
            continue
        seen = visits.lessons_seen().filter(subject__section__term=term, subject__part__party=party)
        made = Counter(seen.values_list("rater", flat=True))
        done: Counter[int | None] = Counter()
        due: Counter[int | None] = Counter()
        for observer, department in visits.observers(party).values_list("pk", "department"):
            done[department] += min(made[observer], quota)
            due[department] += quota
        for place, owed in due.items():
            if 100 * done[place] < limit * owed:
                facts = {"party": party, "due": owed, "day": _day(last), "limit": limit}
                yield Finding(Alert.Kind.QUOTA, facts, place, about=party)


def _day(round_: Round) -> str:
    return timezone.localdate(round_.closes_at).isoformat()

"""Raises alerts, and keeps the open ones in line with their causes. The scheduler runs it."""

import hashlib
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, Sum
from django.forms import model_to_dict
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_noop

from accounts.access import Can
from accounts.models import Notice
from accounts.notices import notices
from campus.models import Term
from common.queries import create_with_ids
from evaluation.models import Box, Rating
from evaluation.observations import quotas
from evaluation.rounds import lifecycle
from monitoring.alerts import alerts, result_findings, round_findings
from monitoring.alerts.result_findings import Finding
from monitoring.models import Alert, Thresholds, Watch
from nnmodel.models import Refresh
from scoring.publication import results, visibility

Kind, State = Alert.Kind, Alert.State
NEW_ALERTS = gettext_noop("There are new alerts for you to look at.")


class Detector(NamedTuple):
    """Finds the causes of some kinds of alert."""

    name: str
    kinds: Collection[str]
    stamp: Callable[[Term, Thresholds], object]  # Cheap, and different whenever the findings may be.
    find: Callable[[Term, Thresholds], Iterator[Finding]]


def _results_stamp(term: Term, _thresholds: Thresholds) -> object:
    both = results.publications_of(term).first(), result_findings.previous_publication(term)
    return [publication and publication.pk for publication in both]


def _predictions_stamp(term: Term, _thresholds: Thresholds) -> object:
    return list(Refresh.objects.filter(term=term).values_list("at"))


def _rounds_stamp(term: Term, thresholds: Thresholds) -> object:
    """With the hour, since it cannot show a change of roster or roles."""
    closing = [
        list(round_findings.closing(term, days).order_by("pk").values_list("pk", "closes_at"))
        for days in (thresholds.response_days, thresholds.quota_days)
    ]
    if not any(closing):
        return None
    in_term = Q(subject__part__round__term=term)
    counts = (
        Box.objects.filter(in_term).aggregate(Sum("count")),
        Rating.objects.filter(in_term).aggregate(Count("pk")),
    )
    return closing, counts, quotas.of_term(term), timezone.now().strftime("%F %H")


DETECTORS = [
    Detector("results", result_findings.FINDERS, _results_stamp, result_findings.in_results),
    Detector("predictions", [Kind.PREDICTION], _predictions_stamp, result_findings.in_predictions),
    Detector("rounds", [Kind.RESPONSE, Kind.QUOTA], _rounds_stamp, round_findings.in_rounds),
]


def refresh_alerts() -> None:
    """Terms before the last published one raise no new alert, so that importing old years floods nobody."""
    thresholds, published = Thresholds.current(), visibility.last_published_term()
    live = Q(starts_on__gte=published.starts_on) if published else Q(pk__isnull=False)
    recent = list(Term.objects.filter(live | Q(pk__in=lifecycle.open_rounds().values("term"))))
    older = Term.objects.filter(pk__in=Alert.objects.filter(state=State.OPEN).values("term"))
    raised = [
        alert
        for term in dict.fromkeys([*recent, *older])
        for alert in refresh(term, thresholds, may_raise=term in recent)
    ]
    if raised:
        new = Q(pk__gte=min(raised), state=State.OPEN)
        told = Notice.objects.filter(person=OuterRef("pk"), message=NEW_ALERTS, is_read=False)
        readers = notices.holders(Can.SEE_ALERTS).exclude(Exists(told))
        concerned = [person.pk for person in readers if alerts.visible_to(person).filter(new).exists()]
        notices.send(concerned, NEW_ALERTS, reverse("alerts"))


def refresh(term: Term, thresholds: Thresholds, *, may_raise: bool = True) -> list[int]:
    """Gives the ids of the alerts that it raised. A detector whose stamp has not changed is not read."""
    seen, raised = dict(Watch.objects.filter(term=term).values_list("source", "stamp")), []
    for detector in DETECTORS:
        state = (model_to_dict(thresholds), may_raise, detector.stamp(term, thresholds))
        if (stamp := hashlib.sha256(repr(state).encode()).hexdigest()) != seen.get(detector.name):
            found = {finding.cause: finding for finding in detector.find(term, thresholds)}
            with transaction.atomic():
                # This also locks the row, so that two sweeps write in turn.
                Watch.objects.update_or_create(term=term, source=detector.name, defaults={"stamp": stamp})
                fresh = _reconcile(term, detector, found)
                raised += [alert.pk for alert in create_with_ids(Alert, fresh if may_raise else [], 1000)]
    return raised


def _reconcile(term: Term, detector: Detector, found: dict[str, Finding]) -> list[Alert]:
    """Update the alerts that nobody has handled, and give those that do not exist yet."""
    known = Alert.objects.filter(term=term, kind__in=detector.kinds)
    for alert in known.order_by("pk").select_for_update(no_key=True):
        finding = found.pop(alert.cause, None)
        if finding and alert.state in (State.OPEN, State.LAPSED):
            now = {"state": State.OPEN, "facts": finding.facts, "department_id": finding.department_id}
            if any(getattr(alert, field) != value for field, value in now.items()):
                known.filter(pk=alert.pk).update(**now)
        elif alert.state == State.OPEN:
            known.filter(pk=alert.pk).update(state=State.LAPSED)
    return [
        Alert(
            term=term,
            cause=cause,
            kind=one.kind,
            facts=one.facts,
            department_id=one.department_id,
            teacher_id=one.teacher_id,
        )
        for cause, one in found.items()
    ]

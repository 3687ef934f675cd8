"""Raises alerts, and keeps the open ones in line with their causes. The scheduler runs it."""

from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.forms import model_to_dict
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_noop

from accounts.access import Can
from accounts.models import Notice
from accounts.notices import notices
from campus.models import Term
from common import revisions
from common.form_guards import stale
from common.queries import create_with_ids
from evaluation.rounds import lifecycle
from monitoring.alerts import alerts, findings
from monitoring.alerts.findings import Finding
from monitoring.models import Alert, DetectorRun, Thresholds
from nnmodel.models import Refresh
from scoring.publication import visibility

Kind, State = Alert.Kind, Alert.State
NEW_ALERTS = gettext_noop("There are new alerts for you to look at.")


class Detector(NamedTuple):
    """Finds the causes of some kinds of alert."""

    name: str
    kinds: Collection[str]
    as_of: Callable[[Term, Thresholds], object]  # The revision, or the moment, that its findings follow.
    find: Callable[[Term, Thresholds], Iterator[Finding]]


def _revision(term: Term, _thresholds: Thresholds) -> int:
    return revisions.of(term.pk)


def _predicted_revision(term: Term, _thresholds: Thresholds) -> int | None:
    """Stored predictions follow the term's revision only once their own sweep has run."""
    return Refresh.objects.filter(term=term).values_list("revision", flat=True).first()


def _now_if_closing(term: Term, thresholds: Thresholds) -> datetime | None:
    """No revision shows ballots, so a round near its deadline is read at every sweep."""
    days = max(thresholds.response_days, thresholds.quota_days)
    return timezone.now() if findings.closing(term, days).exists() else None


DETECTORS = [
    Detector("results", findings.FINDERS, _revision, findings.in_results),
    Detector("predictions", [Kind.PREDICTION], _predicted_revision, findings.in_predictions),
    Detector("rounds", [Kind.RESPONSE, Kind.QUOTA], _now_if_closing, findings.in_rounds),
]


def refresh_alerts() -> None:
    """Raise alerts and tell of them. Terms before the last published one raise none, so old years flood nobody."""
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
    """Gives the ids of the alerts that it raised. A detector runs only if its term or the thresholds changed."""
    seen, raised = dict(DetectorRun.objects.filter(term=term).values_list("detector", "stamp")), []
    for detector in DETECTORS:
        stamp = stale.stamp(model_to_dict(thresholds), may_raise, detector.as_of(term, thresholds))
        if stamp != seen.get(detector.name):
            found = {finding.cause: finding for finding in detector.find(term, thresholds)}
            with transaction.atomic():
                # This also locks the row, so that two sweeps write in turn.
                DetectorRun.objects.update_or_create(
                    term=term, detector=detector.name, defaults={"stamp": stamp}
                )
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

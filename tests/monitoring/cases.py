"""Builders for alerts, plans and appeals."""

from datetime import date, timedelta

from django.utils import timezone

from campus.models import Section
from monitoring import tasks
from monitoring.models import Alert, Thresholds
from monitoring.plans import plans
from scoring.publication import results
from tests.factories import TermFactory
from tests.scoring.terms import rated

LOW, FINE = [3, 3, 3, 3, 4], [5, 5, 5, 4, 4]  # 64 and 92 points.


def later_term():
    return TermFactory(code="2025-2026-2", starts_on=date(2026, 2, 15))


def publish(term=None, reason="", *, lock=True):
    term = term or TermFactory()
    if lock:
        term.sections.update(marks_state=Section.Marks.LOCKED)
    return results.publish(term, results.compute_draft(term, None).fingerprint, None, reason)


def swept(**thresholds):
    """The open alerts after a sweep."""
    if thresholds:
        Thresholds(pk=1, **thresholds).save()
    tasks.sweep_follow_up()
    return list(Alert.objects.filter(state=Alert.State.OPEN).order_by("pk"))


def low_alert(**fields):
    teacher = rated(*LOW, **fields).teacher
    publish(reason="More classes")
    return next(alert for alert in swept() if alert.teacher == teacher)


def soon():
    return timezone.localdate() + timedelta(days=30)


def running_plan(leader, **fields):
    plan = plans.start(low_alert(**fields), leader, "Too low", soon())
    plans.submit(plan, plan.owner, "More exercises", soon())
    plans.decide(plans.APPROVE, plan, leader)
    return plan


def told(person):
    return [str(notice) for notice in person.notices.order_by("pk")]

"""What the scheduler would have stored for the dashboards, had the demo's rounds run in real time."""

from datetime import timedelta

import numpy as np
from django.utils import timezone

from evaluation.models import Round
from evaluation.rounds import lifecycle
from reports.dashboards import aggregates, responses
from reports.models import ResponseCount

DAYS_UNDER_WAY = 6


def fill(seed: int) -> None:
    random = np.random.default_rng(seed)
    for round_ in lifecycle.open_rounds().filter(kind=Round.Kind.SUMMATIVE):
        opened = timezone.now() - timedelta(days=DAYS_UNDER_WAY)
        Round.objects.filter(pk=round_.pk).update(opens_at=opened)
        lifecycle.boxes_of(round_).update(opens_at=opened)
    for round_ in Round.objects.filter(kind=Round.Kind.SUMMATIVE, opens_at__isnull=False):
        responses.count(round_, timezone.now())
    for last in list(ResponseCount.objects.select_related("round").order_by("round", "department")):
        days = (last.day - timezone.localdate(last.round.opens_at)).days
        # A rush at the opening, a lull, and another rush after the reminder.
        pace = random.uniform(0.6, 1.4, days + 1) * (np.linspace(-1.2, 0.9, days + 1) ** 2 + 0.25)
        ResponseCount.objects.bulk_create(
            ResponseCount(
                round=last.round,
                department_id=last.department_id,
                day=last.day - timedelta(days=days - day),
                done=int(last.done * share),
                due=last.due,
                counted_at=last.counted_at,
            )
            for day, share in enumerate(pace.cumsum()[:-1] / pace.sum())
        )
    aggregates.sweep()

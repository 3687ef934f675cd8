"""Which classes an expert should visit next: low, uncertain, or far from the formula's score."""

from collections.abc import Sequence
from statistics import median

import numpy as np
from django.db import models
from django.utils.translation import gettext_lazy as _

from nnmodel.datasets.profiles import Profile
from nnmodel.models import Prediction

LOWEST_SHARE = 0.1
FEW_BALLOTS = 10


class VisitReason(models.TextChoices):
    LOW = "low", _("Low prediction")
    UNUSUAL = "unusual", _("Unusual ratings")
    THIN = "thin", _("Few answers")
    FAR = "far", _("Far from the formula")


def prioritise(rows: Sequence[Prediction], profiles: Sequence[Profile], error: float) -> None:
    """Give one model's predictions for a term their reasons for a visit and their urgency. `error` is its held-out one.

    A low prediction and a gap to the formula count by their size, in units of that error. A doubt counts 1.
    """
    points = [float(row.predicted) for row in rows]
    middle, low_mark, unit = median(points), np.quantile(points, LOWEST_SHARE), error or 1
    gaps = [None if row.formula is None else float(row.predicted - row.formula) for row in rows]
    # Experts mark on a level of their own, so only a gap beyond the usual one says anything.
    known = [gap for gap in gaps if gap is not None] or [0]
    usual_gap, far_mark = median(known), max(2 * float(np.std(known)), unit / 2)
    for row, profile, predicted, gap in zip(rows, profiles, points, gaps, strict=True):
        weights: dict[str, float] = {}
        if predicted <= low_mark and predicted < middle:
            weights[VisitReason.LOW] = (middle - predicted) / unit
        if row.is_outside_range:
            weights[VisitReason.UNUSUAL] = 1
        if profile.ballots < FEW_BALLOTS or None in profile.points.values():
            weights[VisitReason.THIN] = 1
        if gap is not None and abs(gap - usual_gap) > far_mark:
            weights[VisitReason.FAR] = abs(gap - usual_gap) / unit
        row.grounds, row.urgency = list(map(str, weights)), round(sum(weights.values()), 2)

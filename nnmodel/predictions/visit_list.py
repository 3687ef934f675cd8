"""Which classes an expert should visit next: low, uncertain, or far from the formula's score."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from django.db import models
from django.utils.translation import gettext_lazy as _

from nnmodel.datasets.profiles import Profile

LOWEST_SHARE = 0.1
FEW_BALLOTS = 10


class Ground(models.TextChoices):
    LOW = "low", _("Low prediction")
    UNUSUAL = "unusual", _("Unusual ratings")
    THIN = "thin", _("Few answers")
    FAR = "far", _("Far from the formula")


class Call(NamedTuple):
    grounds: list[str]
    urgency: float


def calls(rows: Sequence[Mapping[str, Any]], profiles: Sequence[Profile], error: float) -> list[Call]:
    """One for each of a term's predictions by one model, whose held-out error is `error`.

    A low prediction and a gap to the formula count by their size, in units of that error. A doubt counts 1.
    """
    points = [float(row["predicted"]) for row in rows]
    middle, low_mark, unit = median(points), np.quantile(points, LOWEST_SHARE), error or 1
    gaps = [None if row["formula"] is None else float(row["predicted"] - row["formula"]) for row in rows]
    # Experts mark on a level of their own, so only a gap beyond the usual one says anything.
    known = [gap for gap in gaps if gap is not None] or [0]
    usual_gap, far_mark = median(known), max(2 * float(np.std(known)), unit / 2)
    found = []
    for row, profile, predicted, gap in zip(rows, profiles, points, gaps, strict=True):
        weights: dict[str, float] = {}
        if predicted <= low_mark and predicted < middle:
            weights[Ground.LOW] = (middle - predicted) / unit
        if row["is_outside_range"]:
            weights[Ground.UNUSUAL] = 1
        if profile.ballots < FEW_BALLOTS or None in profile.points.values():
            weights[Ground.THIN] = 1
        if gap is not None and abs(gap - usual_gap) > far_mark:
            weights[Ground.FAR] = abs(gap - usual_gap) / unit
        found.append(Call(list(map(str, weights)), round(sum(weights.values()), 2)))
    return found

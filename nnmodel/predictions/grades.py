"""The deep network's six quality grades, as they are stored and shown."""

from collections.abc import Sequence

import numpy as np

from nnmodel.engine.arrays import Floats
from nnmodel.engine.fitted import Fitted

NAMES = "ABCDEF"


def in_percent(chances: Floats) -> list[float]:
    """One sample's outputs, the best grade first."""
    return [round(100 * chance, 1) for chance in chances[::-1].tolist()]


def likeliest(chances: Sequence[float]) -> str:
    return NAMES[chances.index(max(chances))]


def points(fitted: Fitted) -> dict[str, float]:
    """What each grade stands for on the experts' scale."""
    scale = fitted.predictor.scale
    return dict(zip(NAMES, np.linspace(scale.highest, scale.lowest, len(NAMES)).tolist(), strict=True))

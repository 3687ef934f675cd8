"""Finding the columns of a table that cannot be indicators, because the target falls as they rise."""

from collections.abc import Sequence

import numpy as np
import scipy

from nnmodel.engine.arrays import Floats
from nnmodel.engine.data.cells import Table
from nnmodel.engine.data.coding import InputCoding

# In standard errors. Chance reaches it in about one column in 4,000.
CLEAR = 3.5
# Degrees of freedom that a regression must have left, to tell its noise at all.
MIN_FREEDOM = 5


def falling(table: Table, target: Floats, names: Sequence[str]) -> tuple[str, ...]:
    """Those of the numeric columns `names` that clearly go against the target, as absences would.

    A column that clearly rises with the target is never one, whatever weight a regression gives it.
    """
    if not names:
        return ()
    inputs = InputCoding.fit({name: table[name] for name in names}).encode(table).astype(np.float64)
    centred, samples = (target - target.mean()) / (target.std() or 1), len(target)
    correlations = (inputs @ centred / samples).clip(-0.999999, 0.999999)
    alone = np.arctanh(correlations) * np.sqrt(samples - 3)
    is_falling = alone < -CLEAR
    if (freedom := samples - len(names) - 1) >= MIN_FREEDOM:
        # Student's t at the same odds, since few samples tell the noise only roughly.
        mark = scipy.special.stdtrit(freedom, scipy.special.ndtr(-CLEAR))
        inverse = np.linalg.inv(inputs @ inputs.T + np.eye(len(names)))
        weights = inverse @ inputs @ centred
        noise = ((centred - weights @ inputs) ** 2).sum() / freedom
        is_falling |= (weights < mark * np.sqrt(noise * inverse.diagonal())) & (alone < CLEAR / 2)
    return tuple(name for name, falls in zip(names, is_falling, strict=True) if falls)

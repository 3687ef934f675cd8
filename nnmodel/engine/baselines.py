"""The simple methods that a network has to beat."""

from collections.abc import Sequence

import numpy as np

from nnmodel.engine.arrays import Flags, Floats
from nnmodel.engine.cells import Table, take_rows
from nnmodel.engine.coding import InputCoding, NumberCoding

RIDGE_PENALTIES = np.logspace(-3, 5, 17)


def indicator_mean(table: Table, target: Floats, training: Flags, indicators: Sequence[str]) -> Floats:
    """Predict the other rows by their indicators' mean plus the training rows' mean gap to the target.

    With no indicators, that is the training rows' mean target.
    """
    means = np.zeros(len(target))
    for name in indicators:
        means += NumberCoding.fit(name, table[name][training]).filled(table[name]) / len(indicators)
    return means[~training] + (target - means)[training].mean()


def ridge(table: Table, target: Floats, training: Flags) -> Floats:
    """Predict the other rows by ridge regression, at the penalty with the least leave-one-out error."""
    coding = InputCoding.fit(take_rows(table, training))
    inputs = coding.encode(table).T
    known = inputs[training].astype(np.float64)
    intercept = target[training].mean()
    centred = target[training] - intercept

    # On the principal axes, each penalty costs only a division.
    variances, axes = np.linalg.eigh(known.T @ known)
    rotated = known @ axes
    shrinkage = 1 / np.add.outer(variances, RIDGE_PENALTIES)
    coefficients = (centred @ rotated)[:, np.newaxis] * shrinkage
    leverage = rotated**2 @ shrinkage + 1 / len(centred)
    left_out_errors = (centred[:, np.newaxis] - rotated @ coefficients) / (1 - leverage)
    best = (left_out_errors**2).sum(axis=0).argmin()
    return intercept + inputs[~training] @ (axes @ coefficients[:, best])

"""The simple methods that a network has to beat, and how far to lean toward them, as held-out errors say."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from nnmodel.engine.arrays import Flags, Floats
from nnmodel.engine.data.coding import InputCoding, NumberCoding

RIDGE_PENALTIES = np.logspace(-3, 5, 17)


@dataclass(frozen=True, eq=False)
class Line:
    """A weighted sum of coded inputs, (inputs, samples), in the target's units."""

    weights: Floats
    offset: float

    @classmethod
    def through_means(cls, weights: Floats, inputs: Floats, target: Floats) -> "Line":
        return cls(weights, float(target.mean() - weights @ inputs.mean(axis=1, dtype=np.float64)))

    def predict(self, inputs: Floats) -> Floats:
        return self.weights @ inputs + self.offset


def indicator_mean(coding: InputCoding, indicators: Sequence[str], inputs: Floats, target: Floats) -> Line:
    """The indicators' mean plus its mean gap to the target. With no indicators, that is the mean target."""
    weights, places = np.zeros(len(inputs)), coding.places()
    for column in coding.columns:
        if isinstance(column, NumberCoding) and column.name in indicators:
            weights[places[column.name]] = column.unit / len(indicators)
    return Line.through_means(weights, inputs, target)


class Ridge:
    """Ridge regression on standardised inputs, at the penalty with the least leave-one-out error."""

    def __init__(self, inputs: Floats, target: Floats) -> None:
        self._inputs, self._target = inputs, target
        known = inputs.T.astype(np.float64)
        known -= known.mean(axis=0)
        spreads = known.std(axis=0)
        self._spreads = np.where(spreads > 0, spreads, 1)
        known /= self._spreads
        centred = target - target.mean()

        # On the principal axes, each penalty costs only a division.
        variances, self._axes = np.linalg.eigh(known.T @ known)
        rotated = known @ self._axes
        shrinkage = 1 / np.add.outer(variances.clip(0), RIDGE_PENALTIES)
        coefficients = (centred @ rotated)[:, np.newaxis] * shrinkage
        leverage = rotated**2 @ shrinkage + 1 / len(centred)
        errors = (((centred[:, np.newaxis] - rotated @ coefficients) / (1 - leverage)) ** 2).mean(axis=0)
        best = errors.argmin()
        self._coefficients, self._shrinkage = coefficients[:, best], shrinkage[:, best]
        self.left_out_error = float(errors[best])  # Mean squared.

    def line(self) -> Line:
        return self._line(self._axes @ self._coefficients)

    def rising_line(self, rising: Flags) -> Line:
        """The best line at the same penalty that has no negative weight on a `rising` input."""
        roots, size = self._shrinkage**-0.5, float(self._target.std()) or 1.0
        found = scipy.optimize.lsq_linear(
            roots[:, np.newaxis] * self._axes.T,
            roots * self._coefficients / size,
            bounds=(np.where(rising, 0, -np.inf), np.inf),
            method="bvls",
        )
        return self._line(np.where(rising, found.x.clip(0), found.x) * size)

    def _line(self, weights: Floats) -> Line:
        return Line.through_means(weights / self._spreads, self._inputs, self._target)


STEPS = 10


class Shares(NamedTuple):
    network: float = 1.0
    line: float = 0.0
    indicator_mean: float = 0.0


_OPTIONS = np.array([(STEPS - a - b, a, b) for a in range(STEPS + 1) for b in range(STEPS + 1 - a)]) / STEPS


def choose_shares(errors: Floats) -> Shares:
    """From each method's held-out errors, (3, samples).

    Every blend counts by how likely it makes the errors, so that a few samples cannot stake all on one.
    """
    samples = errors.shape[1]
    squares = ((_OPTIONS @ (errors @ errors.T)) * _OPTIONS).sum(axis=1).clip(np.finfo(float).tiny)
    likelihoods = np.exp(samples / 2 * (np.log(squares.min()) - np.log(squares)))
    return Shares(*(likelihoods @ _OPTIONS / likelihoods.sum()).tolist())

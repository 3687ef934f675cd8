"""Pseudo-rehearsal, against forgetting: made-up samples in place of those that a model learnt from."""

from dataclasses import dataclass

import numpy as np

from nnmodel.engine.arrays import Floats

MAX_AXES = 32
MAX_VALUES = 2_000_000  # Pseudo-samples times inputs.


@dataclass(frozen=True, eq=False)
class Memory:
    """How the coded inputs were spread, and how many samples there were. It holds no sample."""

    samples: int
    mean: Floats  # (inputs,)
    axes: Floats  # (inputs, axes): the main axes, each one standard deviation long.
    rest: Floats  # (inputs,): the standard deviation that the axes leave out.

    @classmethod
    def of(cls, inputs: Floats) -> "Memory":
        covariance = np.atleast_2d(np.cov(inputs))
        variances, axes = np.linalg.eigh(covariance)
        axes = (axes * np.sqrt(variances.clip(0)))[:, -MAX_AXES:]
        rest = np.sqrt((covariance.diagonal() - (axes**2).sum(axis=1)).clip(0))
        return cls(inputs.shape[1], inputs.mean(axis=1, dtype=np.float64), axes, rest)

    def pseudo_samples(self, rng: np.random.Generator) -> Floats:
        """(inputs, samples), spread as the real ones were, for the old model to predict for."""
        count = min(self.samples, MAX_VALUES // len(self.mean))
        along = rng.normal(size=(count, self.axes.shape[1])) @ self.axes.T
        return (self.mean + along + self.rest * rng.normal(size=along.shape)).T.astype(np.float32)

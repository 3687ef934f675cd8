"""How far to lean from the network toward the simple methods, as their held-out errors say."""

from typing import NamedTuple

import numpy as np

from nnmodel.engine.arrays import Floats

STEPS = 10


class Shares(NamedTuple):
    network: float = 1.0
    line: float = 0.0
    indicator_mean: float = 0.0


_OPTIONS = np.array([(STEPS - a - b, a, b) for a in range(STEPS + 1) for b in range(STEPS + 1 - a)]) / STEPS


def choose(errors: Floats) -> Shares:
    """From each method's held-out errors, (3, samples).

    Every blend counts by how likely it makes the errors, so that a few samples cannot stake all on one.
    """
    samples = errors.shape[1]
    squares = ((_OPTIONS @ (errors @ errors.T)) * _OPTIONS).sum(axis=1).clip(np.finfo(float).tiny)
    likelihoods = np.exp(samples / 2 * (np.log(squares.min()) - np.log(squares)))
    return Shares(*(likelihoods @ _OPTIONS / likelihoods.sum()).tolist())

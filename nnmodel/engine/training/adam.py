"""Adam on shuffled mini-batches, for deep networks and large tables."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nnmodel.engine.network import Objective

MEAN_DECAY = 0.9
SQUARE_DECAY = 0.999
EPSILON = 1e-8
WEIGHT_DECAY = 0.03  # Applied apart from the gradient, as in AdamW.
# The rate has halved after this many steps, so that the weights settle.
HALVING_STEPS = 1000


@dataclass(frozen=True)
class Adam:
    rate: float
    batch_size: int
    rng: np.random.Generator

    def run(self, objective: Objective, is_done: Callable[[float], bool]) -> None:
        """An epoch's error and weights are the means over its batches, which evens out the batches' noise.

        Samples that do not fill a batch wait for the next epoch.
        """
        parameters = objective.network.parameters
        # With samples along the first axis, picking a batch copies whole rows.
        inputs, targets = np.ascontiguousarray(objective.inputs.T), objective.targets
        size = min(self.batch_size, len(inputs))
        batch = Objective(objective.network, inputs[:size].T, targets[:, :size], self.rng)
        mean, square, step, total = np.zeros((4, len(parameters)), parameters.dtype)
        steps = itertools.count(1)
        while True:
            errors = []
            order = self.rng.permutation(len(inputs))[: len(inputs) // size * size]
            for rows, number in zip(order.reshape(-1, size), steps, strict=False):
                batch.inputs, batch.targets = inputs.take(rows, axis=0).T, targets.take(rows, axis=1)
                errors.append(batch.error())
                gradient = batch.gradient()
                # Both are kept as decaying sums; `_unbiasing` turns them into means.
                mean *= MEAN_DECAY
                mean += gradient
                gradient *= gradient
                square *= SQUARE_DECAY
                square += gradient
                np.sqrt(square, out=step)
                step += EPSILON
                np.divide(mean, step, out=step)
                rate = self.rate / (1 + number / HALVING_STEPS)
                step *= rate * _unbiasing(number)
                parameters *= 1 - rate * WEIGHT_DECAY
                parameters -= step
                total += parameters
            latest = parameters.copy()
            np.divide(total, len(errors), out=parameters)
            if is_done(sum(errors) / len(errors)):
                return
            parameters[:] = latest
            total.fill(0)


def _unbiasing(steps: int) -> float:
    to_mean = (1 - MEAN_DECAY) / (1 - MEAN_DECAY**steps)
    to_square = (1 - SQUARE_DECAY) / (1 - SQUARE_DECAY**steps)
    return to_mean / math.sqrt(to_square)

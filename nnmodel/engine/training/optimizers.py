"""The two ways to step a network's weights.

Full-batch gradient descent has step doubling, momentum and a self-adjusting rate as options.
Adam works on shuffled mini-batches, for deep networks and large tables.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from nnmodel.engine.arrays import Floats
from nnmodel.engine.network import Objective

# The constants of MATLAB's traingdx.
RATE_GROWTH = 1.05
RATE_SHRINKAGE = 0.7
TOLERATED_RISE = 1.04

# Unchecked doubling saturates every unit, and no NaN gives that away.
MAX_RATE = 50.0
MIN_RATE = 1e-6


@dataclass(frozen=True)
class Descent:
    """With only a rate, this is plain back-propagation."""

    rate: float
    momentum: float = 0.0
    step_doubling: bool = False
    self_adjusting: bool = False

    def __post_init__(self) -> None:
        if not (self.rate > 0 and 0 <= self.momentum < 1):
            raise ValueError("The rate must be positive, and the momentum from 0 to under 1.")

    def run(self, objective: Objective, is_done: Callable[[float], bool]) -> None:
        any(map(is_done, self.epochs(objective.network.parameters, objective)))

    def epochs(self, parameters: Floats, objective: Objective) -> Iterator[float]:
        """Change `parameters` in place, for ever, yielding the mean squared error after each epoch."""
        rate = self.rate
        error = objective.error()
        gradient = objective.gradient().copy()
        step = np.zeros_like(parameters)
        before = np.empty_like(parameters)
        while True:
            before[:] = parameters
            step *= self.momentum
            step -= rate * gradient
            parameters += step
            new_error = objective.error()
            # Worded so that a NaN is undone too.
            if self.self_adjusting and not new_error <= error * TOLERATED_RISE:
                parameters[:] = before
                step.fill(0)
                rate *= 0.5 if self.step_doubling else RATE_SHRINKAGE
            else:
                new_gradient = objective.gradient()
                rate = self.next_rate(rate, fell=new_error < error, agreement=float(new_gradient @ gradient))
                gradient[:] = new_gradient
                error = new_error
            yield error

    def next_rate(self, rate: float, *, fell: bool, agreement: float) -> float:
        """The rate after a kept step. `agreement` is the dot product of the gradients either side of it."""
        if not (self.step_doubling or self.self_adjusting):
            return rate
        if self.step_doubling and agreement < 0:
            rate /= 2
        elif self.step_doubling and agreement > 0 and fell:
            rate *= 2
        if self.self_adjusting and fell:
            rate *= RATE_GROWTH
        return min(max(rate, MIN_RATE), MAX_RATE)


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

"""Full-batch gradient descent, with step doubling, momentum and a self-adjusting rate as options."""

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

"""One training run: when to stop, and which weights to keep."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol, TypeVar

import numpy as np

from nnmodel.engine.errors import EngineError, Reason
from nnmodel.engine.network import Objective

T = TypeVar("T")


class StopReason(StrEnum):
    GOAL_REACHED = "goal-reached"
    NO_IMPROVEMENT = "no-improvement"
    EPOCH_LIMIT = "epoch-limit"
    SETTLED = "settled"


class Trainer(Protocol):
    def run(self, objective: Objective, is_done: Callable[[float], bool]) -> None:
        """Change the network in place, passing `is_done` the mean squared error after each epoch."""


@dataclass(frozen=True)
class Stopping:
    goal: float  # Mean squared training error, on the network's own output scale.
    max_epochs: int
    # Epochs to wait for a new lowest error. With None, training runs on and its last weights are kept.
    patience: int | None = 100

    def __post_init__(self) -> None:
        if not (self.goal >= 0 and self.max_epochs >= 1 and (self.patience is None or self.patience >= 1)):
            raise ValueError("The goal cannot be negative, and epochs and patience start at 1.")


class Epoch(NamedTuple):
    """Root mean squared errors after an epoch. Number 0 is the untrained network."""

    number: int
    training_rmse: float
    validation_rmse: float | None

    @property
    def monitored_rmse(self) -> float:
        return self.training_rmse if self.validation_rmse is None else self.validation_rmse

    def scaled(self, factor: float) -> "Epoch":
        validation_rmse = None if self.validation_rmse is None else self.validation_rmse * factor
        return Epoch(self.number, self.training_rmse * factor, validation_rmse)


@dataclass(frozen=True)
class History:
    curve: tuple[Epoch, ...]
    best_epoch: int
    stop_reason: StopReason

    @property
    def epochs(self) -> int:
        return self.curve[-1].number

    @property
    def best(self) -> Epoch:
        return self.curve[self.best_epoch]


def thinned(curve: Sequence[T], most: int = 100) -> Sequence[T]:
    """Evenly spaced points that end with the last: enough to draw."""
    step = math.ceil(len(curve) / most) or 1
    return curve[(len(curve) - 1) % step :: step]


def train(
    trainer: Trainer,
    stopping: Stopping,
    training: Objective,
    validation: Objective | None = None,
    on_epoch: Callable[[Epoch], None] = lambda epoch: None,
    *,
    may_diverge: bool = True,
) -> History:
    """Train in place, leaving the weights with the lowest validation error, or else training error.

    Without `may_diverge`, an error that never falls is accepted, as it must be from weights that are already good.
    """

    def measure(number: int, training_error: float) -> Epoch:
        validation_rmse = math.sqrt(validation.error()) if validation else None
        epoch = Epoch(number, math.sqrt(training_error), validation_rmse)
        if not math.isfinite(epoch.training_rmse + epoch.monitored_rmse):
            raise EngineError(Reason.DIVERGED)
        return epoch

    parameters = training.network.parameters
    best = measure(0, training.error())
    best_parameters = parameters.copy()
    curve = [best]

    def is_done(training_error: float) -> bool:
        nonlocal best
        epoch = measure(len(curve), training_error)
        curve.append(epoch)
        if stopping.patience is None or epoch.monitored_rmse < best.monitored_rmse:
            best = epoch
            best_parameters[:] = parameters
        on_epoch(epoch)
        return _reason_to_stop(stopping, epoch, best) is not None

    # An overflow is reported as divergence.
    with np.errstate(over="ignore", invalid="ignore"):
        trainer.run(training, is_done)
    stop_reason = _reason_to_stop(stopping, curve[-1], best) or StopReason.SETTLED

    # Bounded activations diverge without overflowing: the error rises and stays there.
    never_fell = all(epoch.training_rmse >= curve[0].training_rmse for epoch in curve)
    if never_fell and may_diverge and stop_reason is not StopReason.GOAL_REACHED:
        raise EngineError(Reason.DIVERGED)
    parameters[:] = best_parameters
    return History(tuple(curve), best.number, stop_reason)


def _reason_to_stop(stopping: Stopping, latest: Epoch, best: Epoch) -> StopReason | None:
    if latest.training_rmse**2 <= stopping.goal:
        return StopReason.GOAL_REACHED
    if stopping.patience and latest.number - best.number >= stopping.patience:
        return StopReason.NO_IMPROVEMENT
    if latest.number >= stopping.max_epochs:
        return StopReason.EPOCH_LIMIT
    return None

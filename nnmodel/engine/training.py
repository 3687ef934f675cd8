"""One training run: when to stop, and which weights to keep."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from nnmodel.engine.descent import Descent
from nnmodel.engine.errors import EngineError, Reason
from nnmodel.engine.network import Network, Objective


class StopReason(StrEnum):
    GOAL_REACHED = "goal-reached"
    NO_IMPROVEMENT = "no-improvement"
    EPOCH_LIMIT = "epoch-limit"


@dataclass(frozen=True)
class Stopping:
    goal: float  # Mean squared training error, on the network's own output scale.
    max_epochs: int
    patience: int = 100  # Epochs to wait for a new lowest error.

    def __post_init__(self) -> None:
        if not (self.goal >= 0 and self.max_epochs >= 1 and self.patience >= 1):
            raise ValueError("The goal cannot be negative, and epochs and patience start at 1.")


@dataclass(frozen=True)
class Epoch:
    """Root mean squared errors after an epoch. Number 0 is the untrained network."""

    number: int
    training_rmse: float
    validation_rmse: float | None

    @property
    def watched_rmse(self) -> float:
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


def train(
    network: Network,
    trainer: Descent,
    stopping: Stopping,
    training: Objective,
    validation: Objective | None = None,
    on_epoch: Callable[[Epoch], None] = lambda epoch: None,
) -> History:
    """Train in place, leaving the weights with the lowest validation error, or else training error."""

    def measure(number: int, training_error: float) -> Epoch:
        validation_rmse = math.sqrt(validation.error()) if validation else None
        epoch = Epoch(number, math.sqrt(training_error), validation_rmse)
        if not math.isfinite(epoch.training_rmse + epoch.watched_rmse):
            raise EngineError(Reason.DIVERGED)
        return epoch

    best = measure(0, training.error())
    best_parameters = network.parameters.copy()
    curve = [best]
    stop_reason = None
    errors = trainer.epochs(network.parameters, training)
    while stop_reason is None:
        # An overflow is reported as divergence.
        with np.errstate(over="ignore", invalid="ignore"):
            epoch = measure(len(curve), next(errors))
        curve.append(epoch)
        if epoch.watched_rmse < best.watched_rmse:
            best = epoch
            best_parameters[:] = network.parameters
        on_epoch(epoch)
        stop_reason = _reason_to_stop(stopping, epoch, best)

    # Bounded activations diverge without overflowing: the error rises and stays there.
    never_fell = all(epoch.training_rmse >= curve[0].training_rmse for epoch in curve)
    if never_fell and stop_reason is not StopReason.GOAL_REACHED:
        raise EngineError(Reason.DIVERGED)
    network.parameters[:] = best_parameters
    return History(tuple(curve), best.number, stop_reason)


def _reason_to_stop(stopping: Stopping, latest: Epoch, best: Epoch) -> StopReason | None:
    if latest.training_rmse**2 <= stopping.goal:
        return StopReason.GOAL_REACHED
    if latest.number - best.number >= stopping.patience:
        return StopReason.NO_IMPROVEMENT
    if latest.number >= stopping.max_epochs:
        return StopReason.EPOCH_LIMIT
    return None

"""From samples to a validated model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nnmodel.engine import baselines, splits
from nnmodel.engine.arrays import Flags, Floats
from nnmodel.engine.cells import blanks, take_rows
from nnmodel.engine.coding import InputCoding, TargetScale
from nnmodel.engine.fitted import Fitted, Predictor, Validation
from nnmodel.engine.intervals import calibrate
from nnmodel.engine.network import Network, Objective
from nnmodel.engine.presets import DEFAULT_PRESET, Preset
from nnmodel.engine.samples import Dataset, Samples, check
from nnmodel.engine.training import Epoch, History, train


@dataclass(frozen=True)
class Progress:
    fraction: float  # Of the whole fit. It never falls, and ends at 1.
    run: int  # From 1: a run for each fold, then the one whose network is kept.
    runs: int
    epoch: Epoch  # The latest errors, in the target's units.


def fit(
    samples: Samples,
    preset: Preset = DEFAULT_PRESET,
    seed: int = 0,
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Fitted:
    """Cross-validate the preset beside the baselines, then train it on all the samples.

    `on_progress` is called after every epoch, and may raise to abandon the work.
    Raises `EngineError` for samples that cannot be learnt from, and for a run that diverges.
    """
    data = check(samples)
    # NumPy takes no negative seed.
    rng = np.random.default_rng(seed % 2**64)
    folds = splits.folds(data.groups, rng)
    runs = len(folds) + 1
    learn = partial(_learn, data, preset, samples.target_limits, rng)

    def report(run: int, epoch: Epoch) -> None:
        fraction = (run - 1 + epoch.number / preset.stopping.max_epochs) / runs
        on_progress(Progress(fraction, run, runs, epoch))

    by_network, by_mean, by_ridge = np.empty((3, len(data.target)))
    for run, held_out in enumerate(folds, start=1):
        predictor, _ = learn(~held_out, partial(report, run))
        by_network[held_out] = predictor.predict(take_rows(data.table, held_out))
        by_mean[held_out] = baselines.indicator_mean(data.table, data.target, ~held_out, data.indicators)
        by_ridge[held_out] = baselines.ridge(data.table, data.target, ~held_out)

    predictor, history = learn(np.ones(len(data.target), bool), partial(report, runs))
    fitted = Fitted(
        preset=preset,
        seed=seed,
        predictor=predictor,
        intervals=calibrate(data, by_network, predictor.predict(data.table), samples.target_limits),
        validation=Validation(
            rmse=_rmse(by_network, data.target),
            indicator_mean_rmse=_rmse(by_mean, data.target),
            ridge_rmse=_rmse(by_ridge, data.target),
            folds=len(folds),
            samples=len(data.target),
        ),
        out_of_fold=tuple(by_network.tolist()),
        history=history,
        ignored_columns=data.ignored,
        filled_blanks={name: n for name, values in data.table.items() if (n := int(blanks(values).sum()))},
    )
    on_progress(Progress(1.0, runs, runs, history.curve[-1]))
    return fitted


def _learn(
    data: Dataset,
    preset: Preset,
    limits: tuple[float, float] | None,
    rng: np.random.Generator,
    rows: Flags,
    on_epoch: Callable[[Epoch], None],
) -> tuple[Predictor, History]:
    """Code, train and stop on `rows` alone, so that the error on the other rows is honest."""
    table, target = take_rows(data.table, rows), data.target[rows]
    coding, scale = InputCoding.fit(table), TargetScale.fit(target, limits)
    inputs, targets = coding.encode(table), scale.encode(target)
    network = Network.random(len(inputs), preset.layers, rng)
    watched = splits.validation_rows(data.groups[rows], rng)
    history = train(
        network,
        preset.trainer,
        preset.stopping,
        training=Objective(network, inputs[:, ~watched], targets[:, ~watched]),
        validation=Objective(network, inputs[:, watched], targets[:, watched]) if watched.any() else None,
        on_epoch=lambda epoch: on_epoch(epoch.scaled(scale.unit)),
    )
    curve = tuple(epoch.scaled(scale.unit) for epoch in history.curve)
    return Predictor(coding, network, scale), replace(history, curve=curve)


def _rmse(predicted: Floats, target: Floats) -> float:
    return float(np.sqrt(np.mean((predicted - target) ** 2)))

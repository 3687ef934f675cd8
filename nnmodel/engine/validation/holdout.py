"""Training a network that gives grades on a share of the samples, and testing it on the rest."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nnmodel.engine.data import splits
from nnmodel.engine.data.cells import take_rows
from nnmodel.engine.data.samples import Dataset
from nnmodel.engine.fitting import rmse
from nnmodel.engine.presets import Preset
from nnmodel.engine.training.learning import CodedSamples, learn
from nnmodel.engine.validation.baselines import Ridge


class Outcome(NamedTuple):
    samples: int  # Trained on.
    rmse: float  # Of the expected grade, in the target's units.
    ridge_rmse: float
    grades_mse: float  # The squared distance between the chances and the true grades' code, per grade.


def evaluate(
    data: Dataset, preset: Preset, share: float, seed: tuple[int, int], on_epoch: Callable[[], None]
) -> Outcome:
    """Train and test once. A seed gives the same split whatever the preset, and a larger share only adds to it."""
    rng = np.random.default_rng(seed)
    rows = splits.training_rows(data.groups, rng, share)
    coded = CodedSamples.of(data, preset, rows)
    ridge = Ridge(coded.inputs, coded.target)
    predictor, _history = learn(coded, ridge, preset, rng, lambda _done, _epoch: on_epoch())
    unseen, target = coded.coding.encode(take_rows(data.table, ~rows)), data.target[~rows]
    return Outcome(
        len(coded.target),
        rmse(predictor.predict_coded(unseen), target),
        rmse(ridge.line().predict(unseen), target),
        float(np.mean((predictor.outputs(unseen) - predictor.scale.encode(target)) ** 2)),
    )

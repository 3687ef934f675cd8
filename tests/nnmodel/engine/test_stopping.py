from dataclasses import replace

import numpy as np
import pytest

from nnmodel.engine.activations import Function
from nnmodel.engine.data.samples import Samples
from nnmodel.engine.errors import EngineError, Reason
from nnmodel.engine.fitting import fit
from nnmodel.engine.network import Network, Objective
from nnmodel.engine.presets import IMPROVED_BP, PLAIN_BP
from nnmodel.engine.training.loop import Stopping, StopReason, train
from nnmodel.engine.training.optimizers import Descent


def test_noise_stops_on_validation_error_and_the_best_weights_are_kept():
    rng = np.random.default_rng(0)
    network = Network.random(6, IMPROVED_BP.layers(5), rng)
    training, validation = (Objective(network, rng.normal(size=(6, 80)), rng.random((1, 80))) for _ in "ab")
    history = train(Descent(0.9, 0.9, True, True), Stopping(0, 1000, patience=30), training, validation)
    assert history.stop_reason is StopReason.NO_IMPROVEMENT
    assert history.epochs == history.best_epoch + 30
    assert validation.error() ** 0.5 == pytest.approx(min(epoch.validation_rmse for epoch in history.curve))


def test_the_epoch_limit_is_reported(ratings):
    history = fit(Samples(*ratings(50)), replace(PLAIN_BP, goal=0, max_epochs=7)).history
    assert (history.stop_reason, history.epochs) == (StopReason.EPOCH_LIMIT, 7)


@pytest.mark.parametrize("seed", range(3))
def test_the_improvements_reach_the_goal_far_sooner(ratings, seed):
    samples = Samples(*ratings(100))
    improved, plain = (fit(samples, preset, seed).history for preset in (IMPROVED_BP, PLAIN_BP))
    assert improved.stop_reason is StopReason.GOAL_REACHED
    assert improved.epochs * 5 < plain.epochs


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("output", [Function.LINEAR, Function.SIGMOID], ids=["overflows", "saturates"])
def test_a_diverged_run_gives_no_model(ratings, output):
    preset = replace(PLAIN_BP, output=output, rate=1e5)
    with pytest.raises(EngineError) as raised:
        fit(Samples(*ratings(50)), preset)
    assert raised.value.reason is Reason.DIVERGED

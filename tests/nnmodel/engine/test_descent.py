from itertools import islice

import numpy as np
import pytest

from nnmodel.engine.activations import Activation, Function
from nnmodel.engine.network import Layer, Network, Objective
from nnmodel.engine.training.optimizers import MAX_RATE, Descent


def outputs_after_each_epoch(descent, epochs):
    """Trains a bias from 0 towards a target of 1, so the negative gradient is 1 − bias."""
    network = Network(0, (Layer(1, Activation(Function.LINEAR)),), np.zeros(1))
    steps = descent.epochs(network.parameters, Objective(network, np.empty((0, 1)), np.ones((1, 1))))
    return [network.parameters[0] for _ in islice(steps, epochs)]


def test_one_step_matches_a_hand_calculation():
    sigmoid = Layer(1, Activation(Function.SIGMOID))
    network = Network(1, (sigmoid, sigmoid), np.array([0.0, 0.0, 2.0, -1.0]))
    objective = Objective(network, np.array([[3.0]]), np.array([[1.0]]))
    next(Descent(rate=0.8).epochs(network.parameters, objective))
    # Both units give 0.5. The output's delta is 0.5 × 0.25 = 0.125; the hidden one's 0.125 × 2 × 0.25.
    assert network.parameters == pytest.approx([0.15, 0.05, 2.05, -0.9])


@pytest.mark.parametrize(
    ("descent", "expected"),
    [
        pytest.param(Descent(0.1), [0.1, 0.19, 0.271], id="plain"),
        pytest.param(Descent(0.1, momentum=0.9), [0.1, 0.28, 0.514], id="momentum"),
        pytest.param(Descent(0.1, step_doubling=True), [0.1, 0.28, 0.568], id="doubles"),
        pytest.param(Descent(1.5, step_doubling=True), [1.5, 1.125], id="halves"),
        pytest.param(Descent(0.1, self_adjusting=True), [0.1, 0.1945], id="grows"),
        pytest.param(Descent(2.5, self_adjusting=True), [0, 1.75], id="undoes"),
        pytest.param(Descent(2.01, self_adjusting=True), [2.01], id="tolerates-a-small-rise"),
        pytest.param(Descent(2.5, 0.9, True, True), [0, 1.25], id="undoing-halves-and-forgets-momentum"),
    ],
)
def test_each_improvement_takes_its_own_steps(descent, expected):
    assert outputs_after_each_epoch(descent, len(expected)) == pytest.approx(expected)


def test_doubling_needs_a_falling_error_and_has_a_ceiling():
    descent = Descent(1, step_doubling=True)
    assert descent.next_rate(1, fell=False, agreement=1) == 1
    assert descent.next_rate(40, fell=True, agreement=1) == MAX_RATE


@pytest.mark.parametrize("options", [{"rate": 0}, {"rate": np.nan}, {"rate": 1, "momentum": 1}])
def test_impossible_settings_are_rejected(options):
    with pytest.raises(ValueError, match="rate"):
        Descent(**options)

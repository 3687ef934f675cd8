from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnmodel.engine.activations import Activation, Function
from nnmodel.engine.network import Layer, Network, Objective


@pytest.mark.parametrize(
    ("function", "formula"),
    [
        (Function.LINEAR, lambda x: 1.5 * x),
        (Function.SIGMOID, lambda x: 1 / (1 + np.exp(-1.5 * x))),
        (Function.SINE, lambda x: 0.5 * np.sin(1.5 * x) + 0.5),
        (Function.SCALED_SINE, lambda x: 0.5 / 1.5 * (np.sin(1.5 * x) + 1)),
    ],
)
def test_activations_follow_their_formulas(function, formula):
    x = np.linspace(-6, 6, 25)
    y = np.empty_like(x)
    Activation(function, 1.5).apply(x, out=y)
    assert y == pytest.approx(formula(x))


@pytest.mark.parametrize("function", Function)
@settings(derandomize=True, deadline=None, max_examples=20)
@given(
    widths=st.lists(st.integers(1, 4), min_size=1, max_size=3),
    steepness=st.floats(0.5, 2),
    seed=st.integers(0, 1000),
)
def test_back_propagation_matches_central_differences(function, widths, steepness, seed):
    rng = np.random.default_rng(seed)
    network = Network.random(3, [Layer(width, Activation(function, steepness)) for width in widths], rng)
    network = replace(network, parameters=rng.normal(size=network.parameters.size))
    objective = Objective(network, rng.normal(size=(3, 7)), rng.random((widths[-1], 7)))
    objective.error()
    gradient = objective.gradient().copy()

    differences = []
    for index, value in enumerate(network.parameters.copy()):
        halved_errors = []
        for nudge in (1e-6, -1e-6):
            network.parameters[index] = value + nudge
            halved_errors.append(objective.error() / 2)
        network.parameters[index] = value
        differences.append((halved_errors[0] - halved_errors[1]) / 2e-6)
    assert gradient == pytest.approx(differences, rel=1e-5, abs=1e-6)


def test_a_network_computes_in_float32():
    network = Network.random(2, [Layer(1, Activation(Function.SIGMOID))], np.random.default_rng(0))
    assert network.predict(np.ones((2, 3))).dtype == np.float32

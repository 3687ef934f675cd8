from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnmodel.engine.activations import Activation, Function
from nnmodel.engine.network import Layer, Network, Objective
from nnmodel.engine.presets import DEEP, MONOTONE
from nnmodel.engine.training.monotone import PenalisedError


@pytest.mark.parametrize(
    ("function", "formula"),
    [
        (Function.LINEAR, lambda x: 1.5 * x),
        (Function.SIGMOID, lambda x: 1 / (1 + np.exp(-1.5 * x))),
        (Function.TANH, lambda x: np.tanh(1.5 * x)),
        (Function.CENTRED_SIGMOID, lambda x: 1 / (1 + np.exp(-1.5 * x)) - 0.5),
        (Function.SOFTMAX, lambda x: np.exp(1.5 * x) / np.exp(1.5 * x).sum()),
        (Function.SINE, lambda x: 0.5 * np.sin(1.5 * x) + 0.5),
        (Function.SCALED_SINE, lambda x: 0.5 / 1.5 * (np.sin(1.5 * x) + 1)),
    ],
)
def test_activations_follow_their_formulas(function, formula):
    x = np.linspace(-6, 6, 25)
    y = np.empty_like(x)
    Activation(function, 1.5).apply(x, out=y)
    assert y == pytest.approx(formula(x))


def central_differences(loss, parameters):
    nudges = 1e-6 * np.eye(len(parameters))
    return [(loss(parameters + nudge) - loss(parameters - nudge)) / 2e-6 for nudge in nudges]


def assert_gradient_is_right(layers, rng):
    network = Network.random(3, layers, rng)
    network = replace(network, parameters=rng.normal(size=network.parameters.size))
    inputs, targets = rng.normal(size=(3, 7)), rng.dirichlet(np.ones(layers[-1].width), 7).T

    def objective_at(parameters):
        # The same seed silences the same units each time.
        return Objective(replace(network, parameters=parameters), inputs, targets, np.random.default_rng(0))

    objective = objective_at(network.parameters)
    objective.error()
    expected = central_differences(lambda parameters: objective_at(parameters).loss(), network.parameters)
    assert objective.gradient() == pytest.approx(expected, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize("function", Function)
@settings(derandomize=True, deadline=None, max_examples=10)
@given(
    widths=st.lists(st.integers(1, 5), min_size=1, max_size=3),
    steepness=st.floats(0.5, 2),
    seed=st.integers(0, 1000),
)
def test_back_propagation_matches_central_differences(function, widths, steepness, seed):
    hidden = Activation(Function.TANH if function is Function.SOFTMAX else function, steepness)
    layers = [
        *(Layer(width, hidden) for width in widths[:-1]),
        Layer(widths[-1], Activation(function, steepness)),
    ]
    assert_gradient_is_right(layers, np.random.default_rng(seed))


def test_so_does_it_through_dropout_residual_links_and_cross_entropy():
    assert_gradient_is_right(DEEP.layers(3, 6), np.random.default_rng(0))


def test_so_does_the_monotone_networks_penalised_error():
    rng = np.random.default_rng(0)
    network = Network.random(3, MONOTONE.layers(6), rng)
    parameters = rng.normal(size=network.parameters.size)
    objective = Objective(
        replace(network, parameters=parameters.copy()), rng.normal(size=(3, 9)), rng.random((1, 9))
    )
    cost = PenalisedError(objective, np.array([True, False, True]), 0.1)
    expected = central_differences(lambda nudged: cost(nudged)[0], parameters)
    assert cost(parameters)[1] == pytest.approx(expected, rel=1e-5, abs=1e-6)


def test_a_network_computes_in_float32():
    network = Network.random(2, [Layer(1, Activation(Function.SIGMOID))], np.random.default_rng(0))
    assert network.predict(np.ones((2, 3))).dtype == np.float32

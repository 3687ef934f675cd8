"""Training a network in which raising an indicator can never lower the output.

Every activation rises, so it is enough that no weight on a path from an indicator is negative.
`rising` flags the inputs that are indicators; the first layer's weights from the others are free.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # Its submodules load on first use, so only training pays for them.

from nnmodel.engine.arrays import Flags, Floats
from nnmodel.engine.network import Layer, Network, Objective

# What is believed before the samples: that weights are small, and that indicators matter about equally.
WEIGHT_DECAY = 0.5
PULL_TO_EQUAL = 10.0
# The first guess at the noise counts for this many samples, so that a few rows cannot be learnt by heart.
NOISE_GUESS_WEIGHT = 20
MIN_NOISE = 1e-4
SETTLED_GAIN = 1e-4


def random_network(rising: Flags, layers: Sequence[Layer], rng: np.random.Generator) -> Network:
    """Each unit starts as a different weighted mean of what enters it, bending at a different place."""
    network = Network.random(len(rising), layers, rng)
    for index, (weights, biases) in enumerate(network.unpack(network.parameters)):
        bounded = rising if index == 0 else np.ones(weights.shape[1], bool)
        if bounded.any():
            weights[:, bounded] = rng.dirichlet(np.full(bounded.sum(), 0.5), len(weights))
        biases[1:, 0] = rng.normal(0, 0.5, len(biases) - 1)
    return network


class PenalisedError:
    """The negative log posterior for each sample, with the noise unknown.

    Taking the error's logarithm scales the penalty by the noise: the noisier the target, the more it counts.
    """

    def __init__(self, objective: Objective, rising: Flags, noise: float) -> None:
        self._objective, self._rising = objective, rising
        self._guess = NOISE_GUESS_WEIGHT * max(noise, MIN_NOISE)
        self._decay = np.zeros(objective.network.parameters.size)
        for weights, _biases in objective.network.unpack(self._decay):
            weights.fill(WEIGHT_DECAY)
        self._to_mean = rising / max(rising.sum(), 1)
        self.error = np.nan  # The mean squared error at the last call.

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        """The value and its gradient, leaving the network at `parameters`."""
        network, samples = self._objective.network, self._objective.targets.size
        network.parameters[:] = parameters
        self.error = self._objective.error()
        pull = self._decay * parameters
        first = parameters[: network.layers[0].width * network.input_width].reshape(-1, network.input_width)
        gaps = (first - (first @ self._to_mean)[:, np.newaxis]) * self._rising
        pull[: first.size] += PULL_TO_EQUAL * gaps.ravel()
        evidence = samples + NOISE_GUESS_WEIGHT
        variance = (samples * self.error + self._guess) / evidence
        value = (evidence * np.log(variance) + pull @ parameters) / (2 * samples)
        return value, self._objective.gradient() / variance + pull / samples


@dataclass(frozen=True, eq=False)
class BoundedLbfgs:
    """L-BFGS-B on back-propagated gradients. An epoch is one of its iterations."""

    rising: Flags
    noise: float  # A first guess at the mean squared error on new samples.

    def run(self, objective: Objective, is_done: Callable[[float], bool]) -> None:
        network = objective.network
        lowest = np.full(network.parameters.size, -np.inf)
        for index, (weights, _biases) in enumerate(network.unpack(lowest)):
            weights[:, self.rising if index == 0 else slice(None)] = 0
        cost = PenalisedError(objective, self.rising, self.noise)

        is_stopped = False

        def after_iteration(parameters: Floats) -> None:
            nonlocal is_stopped
            if is_stopped := is_done(cost.error):
                raise StopIteration

        # One poor step makes L-BFGS-B give up, so it begins afresh for as long as that gains anything.
        parameters, value, gain = network.parameters.astype(np.float64), np.inf, np.inf
        while gain > SETTLED_GAIN and not is_stopped:
            found = scipy.optimize.minimize(
                cost,
                parameters,
                jac=True,
                method="L-BFGS-B",
                bounds=scipy.optimize.Bounds(lowest, np.inf),
                callback=after_iteration,
                options={"ftol": 1e-7},  # The error is summed in float32.
            )
            parameters, value, gain = found.x, found.fun, value - found.fun

"""Dense layers, the forward pass and back-propagation.

Samples run along the last axis: these layers are narrow, and NumPy is fastest along long rows.
Arithmetic takes the type of the parameters, which is float32 except when checking gradients.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnmodel.engine.activations import Activation
from nnmodel.engine.arrays import Floats


@dataclass(frozen=True)
class Layer:
    width: int
    activation: Activation

    def __post_init__(self) -> None:
        if self.width < 1:
            raise ValueError("A layer needs at least one unit.")


@dataclass(frozen=True, eq=False)
class Network:
    """All weights and biases are one flat vector, so a trainer need not know the network's shape."""

    input_width: int
    layers: tuple[Layer, ...]
    parameters: Floats

    @classmethod
    def random(cls, input_width: int, layers: Sequence[Layer], rng: np.random.Generator) -> "Network":
        """Glorot-uniform weights and zero biases."""
        parts = []
        fan_in = input_width
        for layer in layers:
            reach = np.sqrt(6 / (fan_in + layer.width))
            parts += [rng.uniform(-reach, reach, layer.width * fan_in), np.zeros(layer.width)]
            fan_in = layer.width
        return cls(input_width, tuple(layers), np.concatenate(parts, dtype=np.float32))

    def unpack(self, vector: Floats) -> list[tuple[Floats, Floats]]:
        """Views of a vector laid out like the parameters: (width, fan_in) and (width, 1) for each layer."""
        views = []
        fan_in = self.input_width
        for layer in self.layers:
            weights, biases, vector = np.split(vector, [layer.width * fan_in, layer.width * (fan_in + 1)])
            views.append((weights.reshape(layer.width, fan_in), biases.reshape(layer.width, 1)))
            fan_in = layer.width
        return views

    def predict(self, inputs: Floats) -> Floats:
        """(input_width, samples) to (outputs, samples)."""
        return ForwardPass(self, inputs).run()


class ForwardPass:
    """Buffers for running a network many times over the same inputs, (input_width, samples)."""

    def __init__(self, network: Network, inputs: Floats) -> None:
        dtype = network.parameters.dtype
        self.layers = network.layers
        self.parameters = network.unpack(network.parameters)
        self.sums = [np.empty((layer.width, inputs.shape[1]), dtype) for layer in network.layers]
        # signals[i] enters layer i, and signals[i + 1] leaves it.
        self.signals = [np.ascontiguousarray(inputs, dtype), *map(np.empty_like, self.sums)]

    def run(self) -> Floats:
        """The (outputs, samples) at the present parameters. The next run overwrites them."""
        for index, (weights, biases) in enumerate(self.parameters):
            sums = np.matmul(weights, self.signals[index], out=self.sums[index])
            sums += biases
            self.layers[index].activation.apply(sums, out=self.signals[index + 1])
        return self.signals[-1]


class Objective:
    """A network's squared error on inputs (input_width, samples) and targets (outputs, samples)."""

    def __init__(self, network: Network, inputs: Floats, targets: Floats) -> None:
        self._forward = ForwardPass(network, inputs)
        self._targets = targets.astype(network.parameters.dtype)
        self._residuals = np.empty_like(self._targets)
        self._deltas = [np.empty_like(sums) for sums in self._forward.sums]
        self._slopes = [np.empty_like(sums) for sums in self._forward.sums]
        self._gradient = np.empty_like(network.parameters)
        self._layer_gradients = network.unpack(self._gradient)

    def error(self) -> float:
        """The mean squared error at the present parameters."""
        np.subtract(self._forward.run(), self._targets, out=self._residuals)
        return float(np.vdot(self._residuals, self._residuals)) / self._residuals.size

    def gradient(self) -> Floats:
        """∂E/∂w for E = half the mean squared error, at the parameters that `error` last saw.

        It has the shape of the parameters, and the next call overwrites it.
        """
        forward = self._forward
        np.divide(self._residuals, self._residuals.size, out=self._deltas[-1])
        for index, layer in reversed(list(enumerate(forward.layers))):
            delta = self._deltas[index]
            layer.activation.slope(forward.sums[index], forward.signals[index + 1], out=self._slopes[index])
            delta *= self._slopes[index]
            weight_gradient, bias_gradient = self._layer_gradients[index]
            np.matmul(delta, forward.signals[index].T, out=weight_gradient)
            delta.sum(axis=1, keepdims=True, out=bias_gradient)
            if index:
                weights, _ = forward.parameters[index]
                np.dot(weights.T, delta, out=self._deltas[index - 1])
        return self._gradient

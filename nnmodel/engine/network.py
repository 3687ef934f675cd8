"""Dense layers, the forward pass and back-propagation.

Samples run along the last axis: these layers are narrow, and NumPy is fastest along long rows.
Arithmetic takes the type of the parameters, which is float32 except when checking gradients.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nnmodel.engine.activations import Activation, Function
from nnmodel.engine.arrays import Floats

# So many samples' signals stay in the processor's cache.
PREDICTION_BATCH = 2048


@dataclass(frozen=True)
class Layer:
    width: int
    activation: Activation
    gain: float = 1.0  # Widens the first weights.
    dropout: float = 0.0  # The share of its outputs that training silences.
    reach_back: int = 0  # A residual link: what entered this many layers, this one included, is added on.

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
            reach = layer.gain * np.sqrt(6 / (fan_in + layer.width))
            parts += [rng.uniform(-reach, reach, layer.width * fan_in), np.zeros(layer.width)]
            fan_in = layer.width
        return cls(input_width, tuple(layers), np.concatenate(parts, dtype=np.float32))

    def unpack(self, vector: Floats) -> list[tuple[Floats, Floats]]:
        """Views of a vector laid out like the parameters: (width, fan_in) and (width, 1) for each layer."""
        views = []
        fan_in, start = self.input_width, 0
        for layer in self.layers:
            middle, end = start + layer.width * fan_in, start + layer.width * (fan_in + 1)
            views.append((vector[start:middle].reshape(layer.width, fan_in), vector[middle:end, np.newaxis]))
            fan_in, start = layer.width, end
        return views

    def predict(self, inputs: Floats) -> Floats:
        """(input_width, samples) to (outputs, samples)."""
        samples = inputs.shape[1]
        size = min(samples, PREDICTION_BATCH)
        outputs = np.empty((self.layers[-1].width, samples), self.parameters.dtype)
        forward = ForwardPass(self, size)
        for start in range(0, samples, PREDICTION_BATCH):
            # The last batch overlaps the one before, so that it fits the same buffers.
            batch = slice(min(start, samples - size), start + size)
            outputs[:, batch] = forward.run(inputs[:, batch])
        return outputs


class ForwardPass:
    """Buffers for running a network many times over as many samples. Given `rng`, it applies dropout."""

    def __init__(self, network: Network, samples: int, rng: np.random.Generator | None = None) -> None:
        self.layers, self._rng = network.layers, rng
        self.parameters = network.unpack(network.parameters)
        self.sums = [np.empty((layer.width, samples), network.parameters.dtype) for layer in self.layers]
        self.activations = [np.empty_like(sums) for sums in self.sums]
        self.masks: dict[int, Floats] = {}
        # signals[i] enters layer i, and signals[i + 1] leaves it.
        self.signals: list[Floats] = []

    def run(self, inputs: Floats) -> Floats:
        """(input_width, samples) to (outputs, samples), which the next run overwrites."""
        signals = self.signals = [inputs]
        for index, (weights, biases) in enumerate(self.parameters):
            layer, signal = self.layers[index], self.activations[index]
            sums = np.matmul(weights, signals[index], out=self.sums[index])
            sums += biases
            layer.activation.apply(sums, signal)
            if layer.dropout and self._rng:
                kept = self._rng.random(signal.shape, np.float32) >= layer.dropout
                self.masks[index] = kept * np.float32(1 / (1 - layer.dropout))
                signal = signal * self.masks[index]
            if layer.reach_back:
                signal = signal + signals[-layer.reach_back]
            signals.append(signal)
        return signals[-1]


class Objective:
    """A network's loss on inputs (input_width, samples) and targets (outputs, samples).

    The loss is cross-entropy after a softmax, and otherwise half the mean squared error.
    `inputs` and `targets` may be swapped for others of the same shape.
    """

    def __init__(
        self, network: Network, inputs: Floats, targets: Floats, rng: np.random.Generator | None = None
    ) -> None:
        self.network = network
        self.inputs = np.ascontiguousarray(inputs, network.parameters.dtype)
        self.targets = np.ascontiguousarray(targets, network.parameters.dtype)
        samples = targets.shape[1]
        self._forward = ForwardPass(network, samples, rng)
        self._is_softmax = network.layers[-1].activation.function is Function.SOFTMAX
        self._terms = samples if self._is_softmax else targets.size
        self._residuals = np.empty_like(self.targets)
        self._ones = np.ones((samples, 1), network.parameters.dtype)
        self._output_deltas = [np.empty_like(sums) for sums in self._forward.sums]  # ∂E/∂(a layer's output)
        self._deltas = [np.empty_like(sums) for sums in self._forward.sums]  # ∂E/∂(its weighted sums)
        self._gradient = np.empty_like(network.parameters)
        self._layer_gradients = network.unpack(self._gradient)

    def error(self) -> float:
        """The mean squared error at the present parameters."""
        np.subtract(self._forward.run(self.inputs), self.targets, out=self._residuals)
        return float(np.vdot(self._residuals, self._residuals)) / self._residuals.size

    def loss(self) -> float:
        """E at the present parameters."""
        error = self.error()
        if self._is_softmax:
            return -float(np.vdot(self.targets, np.log(self._forward.signals[-1]))) / self._terms
        return error / 2

    def gradient(self) -> Floats:
        """∂E/∂w at the parameters that `error` or `loss` last saw.

        It has the shape of the parameters, and the next call overwrites it.
        """
        forward = self._forward
        np.divide(self._residuals, self._terms, out=self._output_deltas[-1])
        linked: dict[int, Floats] = {}
        for index in reversed(range(len(forward.layers))):
            layer, output_delta, delta = (
                forward.layers[index],
                self._output_deltas[index],
                self._deltas[index],
            )
            if index in linked:
                output_delta += linked[index]
            if layer.reach_back:
                linked[index - layer.reach_back] = output_delta
            layer.activation.derivative(forward.sums[index], forward.activations[index], delta)
            delta *= output_delta
            if index in forward.masks:
                delta *= forward.masks[index]
            weight_gradient, bias_gradient = self._layer_gradients[index]
            np.dot(delta, forward.signals[index].T, out=weight_gradient)
            np.dot(delta, self._ones, out=bias_gradient)
            if index:
                np.dot(forward.parameters[index][0].T, delta, out=self._output_deltas[index - 1])
        return self._gradient

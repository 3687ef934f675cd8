"""Activation functions, each beside its derivative.

Both take the weighted sums `x` and write into `out`, of the same shape, so that training allocates nothing.
A derivative is also given the function's value `y`, which is often the cheaper way to it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from nnmodel.engine.arrays import Floats

# Below this, exp adds nothing to 1, and heads for subnormal numbers, which are very slow.
SMALLEST_EXPONENT = -40


class Function(StrEnum):
    LINEAR = "linear"
    SIGMOID = "sigmoid"
    SINE = "sine"
    SCALED_SINE = "scaled-sine"
    TANH = "tanh"
    CENTRED_SIGMOID = "centred-sigmoid"
    MIXED = "mixed"
    SOFTMAX = "softmax"


def linear(x: Floats, steepness: float, out: Floats) -> None:
    """λx."""
    np.multiply(x, steepness, out=out)


def linear_derivative(x: Floats, y: Floats, steepness: float, out: Floats) -> None:
    out.fill(steepness)


def sigmoid(x: Floats, steepness: float, out: Floats) -> None:
    """1 / (1 + exp(−λx)), by way of tanh, which cannot overflow."""
    np.multiply(x, steepness / 2, out=out)
    np.tanh(out, out=out)
    out += 1
    out *= 0.5


def sigmoid_derivative(x: Floats, y: Floats, steepness: float, out: Floats) -> None:
    np.subtract(1, y, out=out)
    out *= y
    out *= steepness


def sine(x: Floats, steepness: float, out: Floats) -> None:
    """0.5 sin(λx) + 0.5."""
    np.multiply(x, steepness, out=out)
    np.sin(out, out=out)
    out += 1
    out *= 0.5


def sine_derivative(x: Floats, y: Floats, steepness: float, out: Floats) -> None:
    np.multiply(x, steepness, out=out)
    np.cos(out, out=out)
    out *= steepness / 2


def scaled_sine(x: Floats, steepness: float, out: Floats) -> None:
    """(0.5 / λ)(sin(λx) + 1). It peaks at 1 / λ, so it suits hidden layers only."""
    sine(x, steepness, out)
    out /= steepness


def scaled_sine_derivative(x: Floats, y: Floats, steepness: float, out: Floats) -> None:
    sine_derivative(x, y, steepness, out)
    out /= steepness


def tanh(x: Floats, steepness: float, out: Floats) -> None:
    """tanh(λx)."""
    np.multiply(x, steepness, out=out)
    np.tanh(out, out=out)


def tanh_derivative(x: Floats, y: Floats, steepness: float, out: Floats) -> None:
    np.multiply(y, y, out=out)
    np.subtract(1, out, out=out)
    out *= steepness


def centred_sigmoid(x: Floats, steepness: float, out: Floats) -> None:
    """The sigmoid less a half, so that a deep stack of them does not drift into saturation."""
    tanh(x, steepness / 2, out)
    out *= 0.5


def centred_sigmoid_derivative(x: Floats, y: Floats, steepness: float, out: Floats) -> None:
    np.multiply(y, y, out=out)
    np.subtract(0.25, out, out=out)
    out *= steepness


def softplus(x: Floats, steepness: float, out: Floats) -> None:
    """log(1 + exp(λx)) / λ. It is convex for a positive λ and concave for a negative one, and always rises."""
    np.abs(x, out=out)
    out *= -abs(steepness)
    np.maximum(out, SMALLEST_EXPONENT, out=out)
    np.exp(out, out=out)
    out += 1
    np.log(out, out=out)
    out /= steepness
    out += np.maximum(x, 0) if steepness > 0 else np.minimum(x, 0)


def mixed(x: Floats, steepness: float, out: Floats) -> None:
    """One linear unit, which is a skip past the layer, then S-shaped, concave and convex units in thirds."""
    straight, bent, concave, convex = _kinds(len(x))
    out[straight] = x[straight]
    tanh(x[bent], 1, out[bent])
    softplus(x[concave], -steepness, out[concave])
    softplus(x[convex], steepness, out[convex])


def mixed_derivative(x: Floats, y: Floats, steepness: float, out: Floats) -> None:
    straight, bent, concave, convex = _kinds(len(x))
    out[straight] = 1
    tanh_derivative(x[bent], y[bent], 1, out[bent])
    sigmoid(x[concave], -steepness, out[concave])
    sigmoid(x[convex], steepness, out[convex])


def _kinds(width: int) -> tuple[slice, slice, slice, slice]:
    second, third = 1 + (width + 1) // 3, 1 + (2 * width) // 3
    return slice(1), slice(1, second), slice(second, third), slice(third, width)


def softmax(x: Floats, steepness: float, out: Floats) -> None:
    """Each sample's outputs as probabilities. It is for the last layer only, where it brings cross-entropy."""
    np.subtract(x, x.max(axis=0), out=out)
    out *= steepness
    np.exp(out, out=out)
    out /= out.sum(axis=0)


def softmax_derivative(x: Floats, y: Floats, steepness: float, out: Floats) -> None:
    """Taken together with cross-entropy's derivative, all that is left is λ times the residual."""
    out.fill(steepness)


_FORMULAS: dict[Function, tuple[Callable[..., None], Callable[..., None]]] = {
    Function.LINEAR: (linear, linear_derivative),
    Function.SIGMOID: (sigmoid, sigmoid_derivative),
    Function.SINE: (sine, sine_derivative),
    Function.SCALED_SINE: (scaled_sine, scaled_sine_derivative),
    Function.TANH: (tanh, tanh_derivative),
    Function.CENTRED_SIGMOID: (centred_sigmoid, centred_sigmoid_derivative),
    Function.MIXED: (mixed, mixed_derivative),
    Function.SOFTMAX: (softmax, softmax_derivative),
}


@dataclass(frozen=True)
class Activation:
    function: Function
    steepness: float = 1.0  # λ

    def __post_init__(self) -> None:
        if not self.steepness > 0:
            raise ValueError("The steepness must be positive.")

    def apply(self, x: Floats, out: Floats) -> None:
        formula, _ = _FORMULAS[self.function]
        formula(x, self.steepness, out)

    def derivative(self, x: Floats, y: Floats, out: Floats) -> None:
        _, formula = _FORMULAS[self.function]
        formula(x, y, self.steepness, out)

"""Activation functions, each beside its derivative.

Both take the weighted sums `x` and write into `out`, of the same shape, so that training allocates nothing.
A derivative is also given the function's value `y`, which is often the cheaper way to it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from nnmodel.engine.arrays import Floats


class Function(StrEnum):
    LINEAR = "linear"
    SIGMOID = "sigmoid"
    SINE = "sine"
    SCALED_SINE = "scaled-sine"


def linear(x: Floats, steepness: float, out: Floats) -> None:
    """λx."""
    np.multiply(x, steepness, out=out)


def linear_slope(x: Floats, y: Floats, steepness: float, out: Floats) -> None:
    out.fill(steepness)


def sigmoid(x: Floats, steepness: float, out: Floats) -> None:
    """1 / (1 + exp(−λx)), by way of tanh, which cannot overflow."""
    np.multiply(x, steepness / 2, out=out)
    np.tanh(out, out=out)
    out += 1
    out *= 0.5


def sigmoid_slope(x: Floats, y: Floats, steepness: float, out: Floats) -> None:
    np.subtract(1, y, out=out)
    out *= y
    out *= steepness


def sine(x: Floats, steepness: float, out: Floats) -> None:
    """0.5 sin(λx) + 0.5."""
    np.multiply(x, steepness, out=out)
    np.sin(out, out=out)
    out += 1
    out *= 0.5


def sine_slope(x: Floats, y: Floats, steepness: float, out: Floats) -> None:
    np.multiply(x, steepness, out=out)
    np.cos(out, out=out)
    out *= steepness / 2


def scaled_sine(x: Floats, steepness: float, out: Floats) -> None:
    """(0.5 / λ)(sin(λx) + 1). It peaks at 1 / λ, so it suits hidden layers only."""
    sine(x, steepness, out)
    out /= steepness


def scaled_sine_slope(x: Floats, y: Floats, steepness: float, out: Floats) -> None:
    sine_slope(x, y, steepness, out)
    out /= steepness


_FORMULAS: dict[Function, tuple[Callable[..., None], Callable[..., None]]] = {
    Function.LINEAR: (linear, linear_slope),
    Function.SIGMOID: (sigmoid, sigmoid_slope),
    Function.SINE: (sine, sine_slope),
    Function.SCALED_SINE: (scaled_sine, scaled_sine_slope),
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

    def slope(self, x: Floats, y: Floats, out: Floats) -> None:
        _, derivative = _FORMULAS[self.function]
        derivative(x, y, self.steepness, out)

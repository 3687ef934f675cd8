"""The networks on offer, as data. Vary one with `adjusted`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from nnmodel.engine.activations import Activation, Function
from nnmodel.engine.data.coding import Scaling
from nnmodel.engine.errors import EngineError, Reason
from nnmodel.engine.network import Layer
from nnmodel.engine.training.loop import Stopping

# A sigmoid's slope is a quarter of tanh's, for which Glorot's weights were made.
SIGMOID_GAIN = 4.0


class Method(StrEnum):
    DESCENT = "descent"
    ADAM = "adam"
    MONOTONE = "monotone"


class Sizing(StrEnum):
    """How wide the hidden layer is, with n inputs and m outputs."""

    FIXED = "fixed"
    SEARCH = "search"  # √(n + m) + a, with a from 1 to 10 by validation.
    FORMULA = "formula"  # √(0.43mn + 0.12m² + 2.54n + 0.77m + 0.35) + 0.51, rounded up.


@dataclass(frozen=True)
class Preset:
    name: str
    method: Method = Method.DESCENT
    # The shape.
    hidden: int = 5
    sizing: Sizing = Sizing.FIXED
    blocks: int = 0  # Of dense, dense and dropout, after the hidden layer.
    dropout: float = 0.0
    activation: Function = Function.SIGMOID
    steepness: float = 1.0
    output: Function = Function.SIGMOID
    levels: int = 0  # How many levels it classifies into, if it does.
    members: int = 1  # Networks from different first weights, whose outputs are averaged.
    # The samples.
    scaling: Scaling = Scaling.STANDARD
    drops_full_marks: bool = False
    validation_fraction: float = 0.2  # Set aside, to decide when to stop.
    # The training.
    rate: float = 0.9
    momentum: float = 0.0
    step_doubling: bool = False
    self_adjusting: bool = False
    batch_size: int = 200
    goal: float = 0.001
    max_epochs: int = 1000
    patience: int | None = 100

    @property
    def stopping(self) -> Stopping:
        return Stopping(self.goal, self.max_epochs, self.patience)

    @property
    def gives_grades(self) -> bool:
        """Whether its outputs are the chances of its levels."""
        return self.output is Function.SOFTMAX

    @property
    def adjustable(self) -> tuple[str, ...]:
        """The settings that mean something for this preset."""
        if self.method is Method.MONOTONE:
            return ("hidden", "max_epochs")
        shape = ("blocks", "dropout") if self.blocks else ("sizing", "activation", "steepness")
        steps = ("momentum", "step_doubling", "self_adjusting") if self.method is Method.DESCENT else ()
        return ("hidden", *shape, "scaling", "rate", *steps, "goal", "max_epochs")

    def adjusted(self, settings: Mapping[str, Any]) -> "Preset":
        """A copy with these settings. Giving a hidden size also turns off any rule for it."""
        changes: dict[str, Any] = {"sizing": Sizing.FIXED} if "hidden" in settings else {}
        for name, value in settings.items():
            if name not in self.adjustable:
                raise EngineError(Reason.UNKNOWN_SETTING, name)
            if not _is_allowed(name, value) or changes.get(name, value) != value:
                raise EngineError(Reason.BAD_SETTING, name)
            changes[name] = type(getattr(self, name))(value)
        return replace(self, **changes)

    def widths(self, inputs: int, outputs: int) -> list[int]:
        """The hidden sizes to choose from."""
        n, m = inputs, outputs
        if self.sizing is Sizing.SEARCH:
            return [round(math.sqrt(n + m)) + a for a in range(1, 11)]
        if self.sizing is Sizing.FORMULA:
            return [math.ceil(math.sqrt(0.43 * m * n + 0.12 * m**2 + 2.54 * n + 0.77 * m + 0.35) + 0.51)]
        return [self.hidden]

    def layers(self, width: int, outputs: int = 1) -> tuple[Layer, ...]:
        unit, last = Activation(self.activation, self.steepness), Layer(outputs, Activation(self.output))
        if self.method is Method.MONOTONE:
            # Each has a linear unit besides. The third is the link a·q + b·tanh(q) + c.
            return (Layer(width + 1, unit), Layer(width // 2 + 1, unit), Layer(2, unit), last)
        if not self.blocks:
            return (Layer(width, unit), last)
        dense = Layer(width, unit, SIGMOID_GAIN)
        block = (dense, replace(dense, dropout=self.dropout, reach_back=2))
        return (Layer(width, Activation(Function.LINEAR), SIGMOID_GAIN), *block * self.blocks, last)


RANGES: dict[str, tuple[float, float]] = {
    "hidden": (1, 128),
    "blocks": (2, 10),
    "dropout": (0.0, 0.9),
    "steepness": (0.1, 10.0),
    "rate": (1e-6, 50.0),
    "momentum": (0.0, 0.99),
    "goal": (0.0, 1.0),
    "max_epochs": (1, 10_000),
}
CHOICES: dict[str, tuple[Any, ...]] = {
    "sizing": tuple(Sizing),
    "activation": (Function.SIGMOID, Function.SINE, Function.SCALED_SINE, Function.TANH),
    "scaling": tuple(Scaling),
    "step_doubling": (True, False),
    "self_adjusting": (True, False),
}


def _is_allowed(name: str, value: Any) -> bool:
    if name in CHOICES:
        return value in CHOICES[name]
    lowest, highest = RANGES[name]
    return type(value) in (int, type(lowest)) and lowest <= value <= highest


MONOTONE = Preset(
    "monotone",
    Method.MONOTONE,
    hidden=12,
    activation=Function.MIXED,
    steepness=4.0,
    output=Function.LINEAR,
    members=3,
    goal=0.0,
    max_epochs=600,
    patience=None,
)
PLAIN_BP = Preset("plain-bp")
# The paper gives 1.2 to 1.8 for λ in its other activations. Steeper units saturate sooner and overfit more.
IMPROVED_BP = Preset("improved-bp", steepness=1.2, momentum=0.9, step_doubling=True, self_adjusting=True)
BLENDED = Preset("blended", hidden=12, steepness=1.5, momentum=0.9, validation_fraction=1 / 3)
DEEP = Preset(
    "deep",
    Method.ADAM,
    hidden=32,
    blocks=4,
    dropout=0.3,
    activation=Function.CENTRED_SIGMOID,
    output=Function.SOFTMAX,
    levels=6,
    scaling=Scaling.MIN_MAX,
    rate=0.005,
    goal=0.0,
    max_epochs=200,
    patience=15,
)
LEARNING_STATE = Preset(
    "learning-state",
    activation=Function.TANH,
    output=Function.LINEAR,
    levels=5,
    rate=0.01,
    momentum=0.9,
    self_adjusting=True,
)
CLUB = Preset(
    "club", sizing=Sizing.SEARCH, scaling=Scaling.MIN_MAX, drops_full_marks=True, momentum=0.9, goal=0.01
)

PRESETS = {p.name: p for p in (MONOTONE, IMPROVED_BP, PLAIN_BP, BLENDED, DEEP, LEARNING_STATE, CLUB)}
DEFAULT_PRESET = MONOTONE

"""The networks on offer, as data. Vary one with `dataclasses.replace`."""

from dataclasses import dataclass

from nnmodel.engine.activations import Activation, Function
from nnmodel.engine.descent import Descent
from nnmodel.engine.network import Layer
from nnmodel.engine.training import Stopping


@dataclass(frozen=True)
class Preset:
    name: str
    hidden: tuple[Layer, ...]
    output: Activation
    trainer: Descent
    stopping: Stopping

    def __post_init__(self) -> None:
        if self.output.function is Function.SCALED_SINE:
            raise ValueError("The scaled sine cannot reach the top of the target's scale.")

    @property
    def layers(self) -> tuple[Layer, ...]:
        return (*self.hidden, Layer(1, self.output))


_SIGMOID = Activation(Function.SIGMOID)
# The paper gives 1.2 to 1.8 for λ in its other activations. Steeper units saturate sooner and overfit more.
_STEEP_SIGMOID = Activation(Function.SIGMOID, steepness=1.2)
_PAPER_STOPPING = Stopping(goal=0.001, max_epochs=1000)

IMPROVED_BP = Preset(
    name="improved-bp",
    hidden=(Layer(5, _STEEP_SIGMOID),),
    output=_SIGMOID,
    trainer=Descent(rate=0.9, momentum=0.9, step_doubling=True, self_adjusting=True),
    stopping=_PAPER_STOPPING,
)
PLAIN_BP = Preset(
    name="plain-bp",
    hidden=(Layer(5, _SIGMOID),),
    output=_SIGMOID,
    trainer=Descent(rate=0.9),
    stopping=_PAPER_STOPPING,
)

PRESETS = {preset.name: preset for preset in (IMPROVED_BP, PLAIN_BP)}
DEFAULT_PRESET = IMPROVED_BP

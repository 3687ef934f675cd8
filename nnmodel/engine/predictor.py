"""What turns a table into predictions: the coding, the networks, and any blend with the simple methods."""

from dataclasses import dataclass

import numpy as np

from nnmodel.engine.arrays import Floats
from nnmodel.engine.data.cells import Table
from nnmodel.engine.data.coding import InputCoding
from nnmodel.engine.data.targets import Levels, TargetScale
from nnmodel.engine.network import Network
from nnmodel.engine.validation.baselines import Line, Shares


@dataclass(frozen=True, eq=False)
class Predictor:
    coding: InputCoding
    networks: tuple[Network, ...]
    scale: TargetScale | Levels
    lines: tuple[Line, ...] = ()  # To blend with: a line that never falls, and the indicator mean.
    shares: Shares = Shares()  # noqa: RUF009 (a tuple)

    def predict(self, table: Table) -> Floats:
        return self.predict_coded(self.coding.encode(table))

    def predict_coded(self, inputs: Floats) -> Floats:
        """(inputs, samples) to (samples,)."""
        parts = self.parts(inputs)
        return (np.array(self.shares[: len(parts)]) @ parts).clip(self.scale.lowest, self.scale.highest)

    def outputs(self, inputs: Floats) -> Floats:
        """The networks' mean outputs: (outputs, samples)."""
        return np.mean([network.predict(inputs) for network in self.networks], axis=0)

    def parts(self, inputs: Floats) -> Floats:
        """The networks' prediction, then each line's: (methods, samples)."""
        parts = [self.scale.decode(self.outputs(inputs)), *(line.predict(inputs) for line in self.lines)]
        return np.clip(parts, self.scale.lowest, self.scale.highest)

    def pulls(self, table: Table) -> dict[str, Floats]:
        """By column, how far each prediction lies above what it would be with that column at its average."""
        inputs, average = self.coding.encode(table), self.coding.average()
        predicted = self.predict_coded(inputs)
        pulls: dict[str, Floats] = {}
        for name, place in self.coding.places().items():
            actual = inputs[place].copy()
            inputs[place] = average[place]
            pulls[name] = predicted - self.predict_coded(inputs)
            inputs[place] = actual
        return pulls

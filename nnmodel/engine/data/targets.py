"""Turning the target into what a network should output, and its output back into the target's units."""

from dataclasses import dataclass

import numpy as np

from nnmodel.engine.arrays import Floats

# A sigmoid never reaches 0 or 1, so the ends of the target's range sit this far inside them.
OUTPUT_MARGIN = 0.1
# With this many samples or fewer, new targets may lie a whole range beyond them.
UNSEEN_REACH = 15
USUAL_BOTTOMS = (0.0, 1.0)
USUAL_TOPS = (1.0, 5.0, 10.0, 100.0)


@dataclass(frozen=True)
class TargetScale:
    """One output, a linear image of the target. Predictions are kept within limits."""

    start: float  # The target at an output of 0.
    unit: float  # One unit of output, in the target's units.
    lowest: float
    highest: float

    @classmethod
    def for_sigmoid(cls, target: Floats, limits: tuple[float, float]) -> "TargetScale":
        # The target can be constant within one fold.
        unit = float(np.ptp(target) or 1) / (1 - 2 * OUTPUT_MARGIN)
        return cls(float(target.min()) - OUTPUT_MARGIN * unit, unit, *limits)

    @classmethod
    def standard(cls, target: Floats, limits: tuple[float, float]) -> "TargetScale":
        return cls(float(target.mean()), float(target.std() or 1), *limits)

    def encode(self, target: Floats) -> Floats:
        """(samples,) to (1, samples)."""
        return ((target - self.start) / self.unit)[np.newaxis]

    def decode(self, outputs: Floats) -> Floats:
        """(1, samples) to (samples,)."""
        return (self.start + outputs[0].astype(np.float64) * self.unit).clip(self.lowest, self.highest)


@dataclass(frozen=True)
class Levels:
    """One output for each level. A target between two levels is shared between them, so none of it is lost."""

    values: tuple[float, ...]
    takes_likeliest: bool  # Otherwise the outputs are probabilities, and the expected level is taken.
    unit: float = 1.0

    @classmethod
    def fit(cls, target: Floats, count: int, *, takes_likeliest: bool) -> "Levels":
        """The target's own values if they are few enough, else even steps across its range."""
        values = np.unique(target)
        if len(values) > count:
            values = np.linspace(values[0], values[-1], count)
        return cls(tuple(values.tolist()), takes_likeliest)

    @classmethod
    def across(cls, limits: tuple[float, float], count: int) -> "Levels":
        """Even steps over a known scale, so that a grade means the same whatever the samples."""
        return cls(tuple(np.linspace(*limits, count).tolist()), takes_likeliest=False)

    @property
    def lowest(self) -> float:
        return self.values[0]

    @property
    def highest(self) -> float:
        return self.values[-1]

    def encode(self, target: Floats) -> Floats:
        """(samples,) to (levels, samples)."""
        return np.array([np.interp(target, self.values, code) for code in np.eye(len(self.values))])

    def decode(self, outputs: Floats) -> Floats:
        """(levels, samples) to (samples,)."""
        values = np.array(self.values)
        if self.takes_likeliest:
            return values[outputs.argmax(axis=0)]
        return (values @ outputs).clip(self.lowest, self.highest)


def likely_limits(target: Floats) -> tuple[float, float]:
    """How far the target may go, where no scale says.

    Nowhere past an end at which values pile up, nor past a usual scale's end; else the further, the fewer they are.
    """
    lowest, highest = float(target.min()), float(target.max())
    reach = (highest - lowest) * min(1, UNSEEN_REACH / len(target))
    below, above = (
        0 if (target == end).sum() > max(1, len(target) / 100) else reach for end in (lowest, highest)
    )
    return (
        max([lowest - below, *(bottom for bottom in USUAL_BOTTOMS if bottom <= lowest)]),
        min([highest + above, *(top for top in USUAL_TOPS if top >= highest)]),
    )

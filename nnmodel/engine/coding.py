"""Turning columns into a network's inputs, and its output back into the target's units.

Every coded input has mean 0 on the training rows, and a blank or an unseen category is coded as 0:
it counts as the training average.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnmodel.engine import cells
from nnmodel.engine.arrays import Flags, Floats
from nnmodel.engine.cells import Cells, Columns, Table
from nnmodel.engine.errors import EngineError, Reason

# In standard deviations. It keeps an absurd input from overflowing float32.
FARTHEST_INPUT = 1e6
# A sigmoid never reaches 0 or 1, so the ends of the target's range sit this far inside them.
OUTPUT_MARGIN = 0.1


@dataclass(frozen=True)
class NumberCoding:
    """Standardises a column."""

    name: str
    centre: float
    spread: float
    lowest: float
    highest: float

    @classmethod
    def fit(cls, name: str, values: Floats) -> "NumberCoding":
        filled = values[~cells.blanks(values)]
        if not filled.size:  # A sparse column can be empty within one fold.
            filled = np.zeros(1)
        lowest, highest = float(filled.min()), float(filled.max())
        # Rounding can leave equal values with a tiny standard deviation.
        spread = float(filled.std()) if lowest < highest else 0.0
        return cls(name, float(filled.mean()), spread, lowest, highest)

    def read(self, column: Cells) -> Floats:
        return cells.read_numbers(self.name, column)

    def filled(self, values: Floats) -> Floats:
        return np.where(cells.blanks(values), self.centre, values)

    def encode(self, values: Floats) -> Floats:
        """(samples,) to (1, samples)."""
        if not self.spread:
            return np.zeros((1, len(values)), np.float32)
        standardised = (self.filled(values) - self.centre) / self.spread
        return standardised.clip(-FARTHEST_INPUT, FARTHEST_INPUT).astype(np.float32)[np.newaxis]

    def outside(self, values: Floats) -> Flags:
        return (values < self.lowest) | (values > self.highest)


@dataclass(frozen=True)
class CategoryCoding:
    """1-of-k codes, less each category's share of the training rows."""

    name: str
    categories: tuple[str, ...]
    shares: tuple[float, ...]

    @classmethod
    def fit(cls, name: str, values: NDArray[Any]) -> "CategoryCoding":
        counts = Counter(values[~cells.blanks(values)])
        categories = tuple(sorted(counts))
        return cls(name, categories, tuple(counts[category] / counts.total() for category in categories))

    def read(self, column: Cells) -> NDArray[Any]:
        return cells.read_categories(column)

    def encode(self, values: NDArray[Any]) -> Floats:
        """(samples,) to (categories, samples)."""
        matches = self._matches(values)
        return (matches - np.array(self.shares, np.float32)[:, np.newaxis]) * matches.any(axis=0)

    def outside(self, values: NDArray[Any]) -> Flags:
        return ~(self._matches(values).any(axis=0) | cells.blanks(values))

    def _matches(self, values: NDArray[Any]) -> Flags:
        places = {category: place for place, category in enumerate(self.categories)}
        return np.equal.outer(np.arange(len(places)), [places.get(value, -1) for value in values])


@dataclass(frozen=True)
class InputCoding:
    columns: tuple[NumberCoding | CategoryCoding, ...]

    @classmethod
    def fit(cls, table: Table) -> "InputCoding":
        return cls(
            tuple(
                NumberCoding.fit(name, values)
                if cells.is_numeric(values)
                else CategoryCoding.fit(name, values)
                for name, values in table.items()
            )
        )

    def read(self, columns: Columns) -> Table:
        """Read the columns that were trained on, by name, as the kind that each was in training."""
        for column in self.columns:
            if column.name not in columns:
                raise EngineError(Reason.MISSING_COLUMN, column.name)
        table = {column.name: column.read(columns[column.name]) for column in self.columns}
        cells.require_equal_lengths(*table.values())
        return table

    def encode(self, table: Table) -> Floats:
        """(inputs, samples), in float32."""
        return np.concatenate([column.encode(table[column.name]) for column in self.columns])

    def outside(self, table: Table) -> Flags:
        """Which samples have a number beyond the training range, or a category that training never saw."""
        return np.logical_or.reduce([column.outside(table[column.name]) for column in self.columns])


@dataclass(frozen=True)
class TargetScale:
    """Maps the training targets' range onto the network's output, and keeps predictions within limits."""

    start: float
    span: float
    lowest: float
    highest: float

    @classmethod
    def fit(cls, target: Floats, limits: tuple[float, float] | None) -> "TargetScale":
        start, end = float(target.min()), float(target.max())
        lowest, highest = limits or (start, end)
        # The target can be constant within one fold.
        return cls(start, end - start or 1.0, float(lowest), float(highest))

    @property
    def unit(self) -> float:
        """One unit of the network's output, in the target's units."""
        return self.span / (1 - 2 * OUTPUT_MARGIN)

    def encode(self, target: Floats) -> Floats:
        """(samples,) to (1, samples)."""
        return ((target - self.start) / self.unit + OUTPUT_MARGIN)[np.newaxis]

    def decode(self, outputs: Floats) -> Floats:
        """(1, samples) to (samples,)."""
        predicted = self.start + (outputs[0].astype(np.float64) - OUTPUT_MARGIN) * self.unit
        return predicted.clip(self.lowest, self.highest)

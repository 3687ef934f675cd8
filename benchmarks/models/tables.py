"""The tables on which `benchmarks.models` measures: files, and generated ones of other shapes."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nnmodel.engine.arrays import Floats
from nnmodel.engine.data.samples import Samples


class Rows(NamedTuple):
    inputs: Floats  # (rows, columns)
    target: Floats

    @property
    def columns(self) -> dict[str, Floats]:
        return {f"q{number}": column for number, column in enumerate(self.inputs.T, start=1)}

    @property
    def samples(self) -> Samples:
        return Samples(self.columns, self.target)

    def split(self, first: int) -> tuple["Rows", "Rows"]:
        return Rows(self.inputs[:first], self.target[:first]), Rows(self.inputs[first:], self.target[first:])


def read(path: Path) -> Rows:
    """A CSV file of numbers under a header, whose last column is the target."""
    cells = np.loadtxt(path, delimiter=",", skiprows=1)
    return Rows(cells[:, :-1], cells[:, -1])


# Each takes the indicators and their weighted mean.
TARGETS: dict[str, Callable[[Floats, Floats], Floats]] = {
    "weighted mean": lambda x, mean: mean,
    "best of three": lambda x, mean: 0.5 * mean + 0.5 * x[:, :3].max(axis=1) ** 2,
    "one must pass": lambda x, mean: mean * (0.6 + 0.4 / (1 + np.exp(-20 * (x[:, 0] - 0.5)))),
    "two of many": lambda x, mean: x[:, 0] ** 2 + 0.5 * x[:, 1],
}


def ratings(target: str, rows: int, indicators: int, seed: int = 0) -> Rows:
    """Correlated indicators from 0 to 1, and a target with noise of 0.02."""
    rng = np.random.default_rng(seed)
    weights = rng.dirichlet(np.ones(indicators))
    inputs = (rng.normal(0.65, 0.13, (rows, 1)) + rng.normal(0, 0.12, (rows, indicators))).clip(0, 1)
    return Rows(inputs, TARGETS[target](inputs, inputs @ weights) + rng.normal(0, 0.02, rows))


def grades(rows: int, columns: int, seed: int = 0) -> Rows:
    """Six equally common grades, from a weighted sum, a product, a wave, a dip and noise."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, columns))
    merit = x @ rng.normal(0, columns**-0.5, columns)
    merit += (
        0.5 * x[:, 0] * x[:, 1] + 0.5 * np.sin(2 * x[:, 2]) + 0.7 * np.abs(x[:, 3]) + rng.normal(0, 0.3, rows)
    )
    return Rows(x, 1.0 + np.searchsorted(np.quantile(merit, np.arange(1, 6) / 6), merit))

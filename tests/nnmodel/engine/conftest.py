import numpy as np
import pytest


@pytest.fixture
def ratings():
    """Makes columns of four correlated indicators, and a target that is not linear in them."""

    def make(rows, seed=0):
        rng = np.random.default_rng(seed)
        answers = (rng.normal(0.6, 0.15, rows) + rng.normal(0, 0.1, (4, rows))).clip(0, 1)
        target = 0.65 + 0.3 * np.tanh(8 * (answers.mean(axis=0) - 0.6)) + rng.normal(0, 0.02, rows)
        return {f"q{number}": column for number, column in enumerate(answers, start=1)}, target

    return make

import numpy as np
import pytest

from nnmodel.engine.data import samples


def found(rows, last_weight, seed):
    rng = np.random.default_rng(seed)
    inputs = rng.uniform(1, 5, (5, rows))
    target = np.array([0.25] * 4 + [last_weight]) @ inputs + rng.normal(0, 0.05, rows)
    table = dict(zip("abcde", inputs, strict=True))
    return samples.falling_columns(table, target, list(table))


def test_a_column_against_the_target_is_found_in_twenty_rows():
    assert sum(found(20, -0.25, seed) == ("e",) for seed in range(50)) >= 45


@pytest.mark.parametrize("rows", [10, 12, 20, 40])
def test_chance_seldom_frees_an_indicator(rows):
    assert sum(bool(found(rows, 0, seed)) for seed in range(200)) <= 1

from dataclasses import replace

import numpy as np
import pytest

from nnmodel.engine.data.samples import Samples, has_full_marks
from nnmodel.engine.fitting import rmse
from nnmodel.engine.presets import BLENDED, CLUB, DEEP, LEARNING_STATE, PRESETS
from nnmodel.engine.storage import from_dict, to_dict
from tests.nnmodel.engine.quick import fit


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_learns_the_same_from_the_same_seed_and_survives_storage(ratings, name):
    preset = PRESETS[name]
    preset = replace(preset, max_epochs=min(preset.max_epochs, 20 if preset.blocks else 100))
    first, again = (fit(Samples(*ratings(100)), preset, 3) for _ in range(2))
    columns, target = ratings(300, seed=1)
    assert to_dict(first) == to_dict(again)
    assert from_dict(to_dict(first)).predict(columns).rows() == first.predict(columns).rows()
    assert rmse(first.predict(columns).predicted, target) < 0.6 * target.std()


def test_the_hidden_size_rules_give_the_papers_figures():
    assert BLENDED.adjusted({"sizing": "formula"}).widths(38, 1) == [12]
    assert CLUB.widths(16, 1) == list(range(5, 15))


def test_learning_state_predicts_one_of_the_levels(ratings):
    columns, target = ratings(100)
    predicted = fit(Samples(columns, (target * 5).round()), LEARNING_STATE).predict(columns).predicted
    assert set(predicted) <= {2, 3, 4, 5}


def test_eight_blocks_learn_what_a_line_cannot():
    a, b = np.random.default_rng(0).normal(size=(2, 800))
    validation = fit(
        Samples({"a": a, "b": b}, abs(a) + b), DEEP.adjusted({"blocks": 8, "max_epochs": 30})
    ).validation
    assert validation.rmse < 0.7 * validation.ridge_rmse


def test_full_marks_go_by_the_indicators_that_were_answered():
    samples = Samples({"a": [100, 100, 90, None], "b": [100, None, 100, None]}, [1, 2, 3, 4])
    assert has_full_marks(samples).tolist() == [True, True, False, False]

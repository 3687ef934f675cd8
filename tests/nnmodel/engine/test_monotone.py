from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from nnmodel.engine.data.samples import Samples
from nnmodel.engine.fitting import WarmStart, rmse
from nnmodel.engine.presets import MONOTONE
from tests.nnmodel.engine.quick import fit


def simulated(rows):
    cells = np.loadtxt(
        Path(__file__).parents[1] / f"data/simulated-expert-{rows}.csv", delimiter=",", skiprows=1
    )
    return {f"q{number}": column for number, column in enumerate(cells.T[:-1], start=1)}, cells[:, -1]


@settings(max_examples=20)
@given(st.integers(0, 10_000), st.integers(10, 60), st.floats(0.001, 50))
def test_raising_an_indicator_never_lowers_a_prediction_whatever_was_learnt(seed, rows, rise):
    rng = np.random.default_rng(seed)
    a, b, size = rng.normal(size=(3, rows))
    target = np.sin(3 * a) + rng.normal() * b + a * size
    fitted = fit(Samples({"a": a, "b": b, "size": size}, target, indicators=["a", "b"]), seed=seed)
    probes = dict(zip(("a", "b", "size"), rng.normal(0, 3, (3, 200)), strict=True))
    before = fitted.predict(probes).predicted
    for name in "ab":
        assert (fitted.predict(probes | {name: probes[name] + rise}).predicted >= before - 1e-5).all()


def test_forty_samples_are_enough_to_beat_the_simple_methods():
    fitted = fit(Samples(*simulated(40)), MONOTONE)
    columns, target = simulated(200)
    assert rmse(fitted.predict(columns).predicted, target) < 0.03 < fitted.validation.ridge_rmse


def test_a_column_that_goes_against_the_target_is_left_free_and_reported(ratings):
    columns, target = ratings(200)
    absences = np.random.default_rng(5).random(200)
    fitted = fit(Samples(columns | {"absences": absences}, target - 0.2 * absences))
    assert (fitted.falling_columns, fitted.indicators) == (("absences",), tuple(columns))
    assert fitted.pulls(dict.fromkeys(columns, (0.6,)) | {"absences": [1]})["absences"][0] < -0.05


def test_it_leans_on_the_indicator_mean_where_that_is_the_truth(ratings):
    columns, _ = ratings(40)
    assert fit(Samples(columns, np.mean(list(columns.values()), axis=0))).predictor.shares.network < 0.1


def test_importance_finds_the_input_that_matters():
    a, b, c, noise = np.random.default_rng(0).normal(size=(4, 300))
    first, second, last = fit(Samples({"a": a, "b": b, "c": c}, a + 3 * b + 0.3 * noise)).importance
    assert (first.name, second.name, last.name) == ("b", "a", "c")
    assert first.low > second.high > second.low > last.high


def test_training_on_with_only_new_samples_keeps_what_the_old_ones_taught(ratings):
    old = fit(Samples(*ratings(300)))
    columns, target = ratings(200, seed=1)
    only_the_best = Samples(columns, target).take(target > 0.88)
    continued, afresh = fit(only_the_best, warm_start=WarmStart(old, rehearses=True)), fit(only_the_best)
    errors = [rmse(model.predict(columns).predicted, target) for model in (continued, afresh)]
    assert errors[0] < errors[1] / 3

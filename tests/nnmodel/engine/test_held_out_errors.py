import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnmodel.engine import baselines, splits
from nnmodel.engine.fitting import fit
from nnmodel.engine.samples import Samples


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 12), min_size=1, max_size=80).map(np.array), st.integers(0, 100))
def test_splits_keep_each_group_whole(groups, seed):
    rng = np.random.default_rng(seed)
    folds = splits.folds(groups, rng)
    watched = splits.validation_rows(groups, rng)
    assert (np.sum(folds, axis=0) == 1).all()
    assert all(fold.any() for fold in folds)
    assert watched.mean() <= 0.5
    for rows in (*folds, watched):
        assert set(groups[rows]).isdisjoint(groups[~rows])


def test_a_teachers_own_targets_never_reach_their_out_of_fold_predictions(ratings):
    columns, target = ratings(60)
    teachers = [f"t{row % 12}" for row in range(60)]
    own = np.array(teachers) == "t3"
    before, after = (
        np.array(fit(Samples(columns, verdicts, teachers)).out_of_fold)
        # One sample's target rises far past the range of all the others.
        for verdicts in (target, target + 5 * (np.arange(60) == 3))
    )
    assert before[own].tolist() == after[own].tolist()
    assert before[~own].tolist() != after[~own].tolist()


def test_the_indicator_mean_is_shifted_by_the_training_rows_alone():
    table = {"a": np.array([1.0, 3, 5]), "b": np.array([3.0, 5, np.nan]), "size": np.array([40.0, 90, 60])}
    training = np.array([True, True, False])
    assert baselines.indicator_mean(table, np.array([3.0, 5, 99]), training, ["a", "b"]).tolist() == [5.5]


def test_ridge_recovers_a_linear_rule_with_a_category():
    x = np.random.default_rng(0).normal(size=40)
    kind = np.array(["lab", "lecture"] * 20, dtype=object)
    target = 7 + 2 * x + 3 * (kind == "lab")
    predicted = baselines.ridge({"x": x, "kind": kind}, target, np.arange(40) < 30)
    assert predicted == pytest.approx(target[30:], abs=0.01)


def test_the_stated_error_is_the_error_on_new_samples(ratings):
    fitted = fit(Samples(*ratings(500)))
    columns, target = ratings(2000, seed=1)
    rmse = np.sqrt(np.mean((fitted.predict(columns).predicted - target) ** 2))
    assert fitted.validation.rmse == pytest.approx(rmse, rel=0.2)
    assert fitted.validation.beats_baselines


def test_a_network_that_loses_to_a_baseline_says_so(ratings):
    columns, _ = ratings(30)
    validation = fit(Samples(columns, np.mean(list(columns.values()), axis=0))).validation
    assert validation.indicator_mean_rmse == pytest.approx(0)
    assert not validation.beats_baselines

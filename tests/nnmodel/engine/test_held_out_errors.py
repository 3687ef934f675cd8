import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnmodel.engine.data import splits
from nnmodel.engine.data.coding import InputCoding
from nnmodel.engine.data.samples import Samples
from nnmodel.engine.presets import IMPROVED_BP
from nnmodel.engine.validation import baselines
from tests.nnmodel.engine.quick import fit


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 12), min_size=1, max_size=80).map(np.array), st.integers(0, 100))
def test_splits_keep_each_group_whole(groups, seed):
    rng = np.random.default_rng(seed)
    folds = splits.folds(groups, rng)
    set_aside = splits.validation_rows(groups, rng, 0.2)
    assert (np.sum(folds, axis=0) == 1).all()
    assert all(fold.any() for fold in folds)
    assert set_aside.mean() <= 0.5
    for rows in (*folds, set_aside):
        assert set(groups[rows]).isdisjoint(groups[~rows])


def test_a_teachers_own_targets_never_reach_their_out_of_fold_predictions(ratings):
    columns, target = ratings(60)
    teachers = [f"t{row % 12}" for row in range(60)]
    own = np.array(teachers) == "t3"
    before, after = (
        np.array(fit(Samples(columns, targets, teachers), IMPROVED_BP).out_of_fold)
        # One sample's target rises far past the range of all the others.
        for targets in (target, target + 5 * (np.arange(60) == 3))
    )
    assert before[own].tolist() == after[own].tolist()
    assert before[~own].tolist() != after[~own].tolist()


def test_the_indicator_mean_is_shifted_by_the_training_rows():
    table = {"a": np.array([1.0, 3]), "b": np.array([3.0, 5]), "size": np.array([40.0, 90])}
    coding = InputCoding.fit(table)
    line = baselines.indicator_mean(coding, ["a", "b"], coding.encode(table), np.array([3.0, 5]))
    assert line.predict(coding.encode(coding.read({"a": [5], "b": [None], "size": [60]}))) == pytest.approx(
        [5.5]
    )


def test_ridge_recovers_a_linear_rule_unless_a_weight_may_not_fall():
    inputs = np.random.default_rng(0).normal(size=(3, 400))
    ridge = baselines.Ridge(inputs, 7 + np.array([2, -3, -1]) @ inputs)
    assert ridge.line().weights == pytest.approx([2, -3, -1], abs=0.01)
    assert ridge.rising_line(np.array([True, False, True])).weights == pytest.approx([2, -3, 0], abs=0.15)


def test_the_stated_error_is_the_error_on_new_samples(ratings):
    fitted = fit(Samples(*ratings(500)))
    columns, target = ratings(2000, seed=1)
    rmse = np.sqrt(np.mean((fitted.predict(columns).predicted - target) ** 2))
    assert fitted.validation.rmse == pytest.approx(rmse, rel=0.2)
    assert fitted.validation.beats_baselines


def test_a_network_that_loses_to_a_baseline_says_so(ratings):
    columns, _ = ratings(30)
    validation = fit(Samples(columns, np.mean(list(columns.values()), axis=0))).validation
    assert validation.indicator_mean_rmse == pytest.approx(0, abs=1e-6)
    assert not validation.beats_baselines

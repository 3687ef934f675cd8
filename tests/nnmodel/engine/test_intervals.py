import numpy as np
import pytest

from nnmodel.engine.data.samples import Samples
from nnmodel.engine.validation.intervals import NoInterval, conformal_quantile, same_answer
from tests.nnmodel.engine.quick import fit


def ballots(rows, seed, same_share=0.5):
    rng = np.random.default_rng(seed)
    same = rng.random(rows) < same_share
    answers = (rng.integers(1, 6, rows) + ~same * rng.normal(0, 0.8, (7, rows))).round().clip(1, 5)
    return {f"q{number}": answers[number] for number in range(1, 7)}, answers[0]


def covered(predictions, target):
    return (predictions.low <= target) & (target <= predictions.high)


def test_the_quantile_allows_for_the_new_sample():
    assert conformal_quantile(np.arange(1.0, 21)) == 19
    assert conformal_quantile(np.arange(1.0, 100)) == 90


def test_nine_in_ten_new_samples_are_covered(ratings):
    columns, target = ratings(3000, seed=1)
    assert 0.87 <= covered(fit(Samples(*ratings(1000))).predict(columns), target).mean() <= 0.93


def test_same_answer_ballots_do_not_narrow_the_others_intervals():
    columns, target = ballots(4000, seed=1)
    predictions = fit(Samples(*ballots(2000, seed=0))).predict(columns)
    same = same_answer(columns, list(columns))
    width = predictions.high - predictions.low
    assert 0.87 <= covered(predictions, target)[~same].mean() <= 0.93
    assert covered(predictions, target)[same].mean() >= 0.87
    assert width[same].max() < width[~same].min()
    assert (predictions.low.min(), predictions.high.max()) == (1, 5)


def test_one_answer_alone_is_not_the_same_answer_throughout():
    table = {"a": np.array([3, 3, 3, np.nan]), "b": np.array([3, 4, np.nan, np.nan])}
    assert same_answer(table, ["a", "b"]).tolist() == [True, False, False, False]


@pytest.mark.parametrize(
    ("rows", "same_share", "reason"),
    [(18, 0, NoInterval.TOO_FEW_ROWS), (60, 0.9, NoInterval.TOO_FEW_VARIED_ROWS)],
)
def test_too_few_rows_give_predictions_without_intervals(rows, same_share, reason):
    columns, target = ballots(rows, 0, same_share)
    fitted = fit(Samples(columns, target))
    predictions = fitted.predict(columns)
    assert fitted.no_interval_reason is reason
    assert (len(predictions.predicted), predictions.low, predictions.high) == (rows, None, None)


def test_out_of_fold_predictions_carry_intervals(ratings):
    columns, target = ratings(200)
    fitted = fit(Samples(columns, target))
    predictions = fitted.predict_out_of_fold(columns)
    assert tuple(predictions.predicted) == fitted.out_of_fold
    assert 0.9 <= covered(predictions, target).mean() <= 0.95

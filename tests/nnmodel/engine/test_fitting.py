import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnmodel.engine.data.samples import Samples
from nnmodel.engine.errors import EngineError, Reason
from nnmodel.engine.storage import FORMAT_VERSION, from_dict, to_dict
from tests.nnmodel.engine.quick import fit

NUMBERS = st.floats(-1e30, 1e30) | st.integers(1, 5)
ROWS = st.tuples(NUMBERS | st.none(), st.sampled_from(["a", "b", None]), NUMBERS, st.integers(0, 5))


def test_the_seed_alone_decides_the_model(ratings):
    first, again, other = (to_dict(fit(Samples(*ratings(40)), seed=seed)) for seed in (1, 1, -1))
    assert first == again
    assert first["predictor"] != other["predictor"]


def test_progress_rises_to_one_with_errors_in_the_targets_units(ratings):
    columns, target = ratings(60)
    reports = []
    fitted = fit(Samples(columns, target * 100), on_progress=reports.append)
    fractions = [report.fraction for report in reports]
    assert fractions == sorted(fractions)
    assert (fractions[-1], {report.run for report in reports}) == (1, {1, 2, 3, 4, 5, 6})
    assert reports[-2].epoch == fitted.history.curve[-1]
    assert 1 < reports[-2].epoch.training_rmse < 5


def test_the_callback_can_abandon_training(ratings):
    def cancel(progress):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        fit(Samples(*ratings(40)), on_progress=cancel)


def test_predictions_flag_strange_and_blank_inputs():
    fitted = fit(Samples({"q": range(30)}, range(30)))
    predictions = fitted.predict({"q": [15, 1e30, None], "comment": ["not", "an", "input"]})
    assert predictions.outside_range.tolist() == [False, True, False]
    assert predictions.has_blanks.tolist() == [False, False, True]
    assert predictions.predicted == pytest.approx([15, 43.5, 14.5], abs=2)


def test_no_rows_give_no_predictions():
    fitted = fit(Samples({"q": range(30), "kind": ["a", "b"] * 15}, range(30)))
    assert fitted.predict({"q": [], "kind": []}).low.tolist() == []


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(ROWS, min_size=7, max_size=40))
def test_any_table_gives_finite_predictions_that_survive_storage(rows):
    numbers, kinds, target, groups = zip((1, "a", 1, 0), (2, "a", 2, 1), (3, "b", 3, 2), *rows, strict=True)
    fitted = fit(Samples({"number": numbers, "kind": kinds}, target, groups))
    stored = json.loads(json.dumps(to_dict(fitted), allow_nan=False, sort_keys=True))
    restored = from_dict(stored)
    assert to_dict(restored) == stored == to_dict(fitted)
    assert (restored.preset, restored.history) == (fitted.preset, fitted.history)
    assert restored.no_interval_reason is fitted.no_interval_reason

    columns = {"number": [*numbers, -1e30], "kind": [*kinds, "unseen"]}
    predictions = fitted.predict(columns)
    np.testing.assert_equal(vars(restored.predict(columns)), vars(predictions))
    assert np.isfinite(predictions.predicted).all()
    if predictions.low is not None:
        assert (
            (predictions.low <= predictions.predicted) & (predictions.predicted <= predictions.high)
        ).all()


def test_a_model_in_a_later_format_is_refused():
    with pytest.raises(EngineError) as raised:
        from_dict({"format": FORMAT_VERSION + 1})
    assert raised.value.reason is Reason.UNKNOWN_FORMAT

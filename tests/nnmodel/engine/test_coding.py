import numpy as np
import pytest

from nnmodel.engine.data.cells import read_categories, read_column
from nnmodel.engine.data.coding import InputCoding, Scaling
from nnmodel.engine.data.targets import Levels, TargetScale, likely_limits


def coding_of(cells):
    return InputCoding.fit({"x": read_column("x", cells)})


def test_numbers_are_standardised_by_the_training_rows_and_a_blank_is_their_mean():
    coding = coding_of([1, " 5 ", None, ""])
    table = coding.read({"x": [1, 3, None, 9]})
    assert coding.encode(table).tolist() == [[-1, 0, 0, 3]]
    assert coding.outside(table).tolist() == [False, False, False, True]


def test_an_unseen_category_is_the_average_and_is_flagged():
    coding = coding_of(["lab", "lecture", "lecture", "lecture"])
    table = coding.read({"x": ["lab", "lecture", "seminar", None]})
    assert coding.encode(table).tolist() == [[0.75, -0.25, 0, 0], [-0.75, 0.25, 0, 0]]
    assert coding.outside(table).tolist() == [False, False, True, False]


def test_a_category_is_the_same_from_a_spreadsheet_or_a_text_file():
    assert read_categories([2.0, "2", 2, "02"]).tolist() == ["2", "2", "2", "02"]


def test_a_sigmoid_can_reach_both_ends_of_the_target_but_not_pass_them():
    target = np.array([1.0, 2.0, 5.0])
    scale = TargetScale.for_sigmoid(target, (1, 5))
    assert scale.encode(target)[0] == pytest.approx([0.1, 0.3, 0.9])
    assert scale.decode(np.array([[0.02, 0.3, 0.98]])) == pytest.approx(target)


def test_stated_limits_let_predictions_pass_the_training_range():
    scale = TargetScale.for_sigmoid(np.array([60.0, 100.0]), (0, 100))
    assert scale.decode(np.array([[0.0, 1.0]])) == pytest.approx([55, 100])


def test_min_max_scaling_goes_by_the_training_rows():
    coding = InputCoding.fit({"x": read_column("x", [2, 4, 6])}, Scaling.MIN_MAX)
    assert coding.encode(coding.read({"x": [2, 6, None, 10]})).tolist() == [[0, 1, 0.5, 2]]


def test_a_target_between_levels_is_shared_so_that_its_expected_level_is_itself():
    target = np.linspace(0, 10, 41)
    expected, likeliest = (Levels.fit(target, 6, takes_likeliest=flag) for flag in (False, True))
    assert expected.decode(expected.encode(target)) == pytest.approx(target)
    assert likeliest.decode(likeliest.encode(np.array([2.5, 3.5]))).tolist() == [2, 4]


def test_unknown_limits_leave_room_but_stop_at_a_pile_or_a_usual_end():
    assert likely_limits(np.array([2.0, 2, 3, 4, 4])) == (2, 4)
    assert likely_limits(np.array([70.0, 80, 90])) == (50, 100)

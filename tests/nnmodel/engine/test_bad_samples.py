import pytest

from nnmodel.engine.data.samples import MAX_INPUTS, Samples, Unusable
from nnmodel.engine.errors import EngineError, Reason
from tests.nnmodel.engine.quick import fit

TEN = list(range(10))


def with_cell(cell):
    return [*TEN[:4], cell, *TEN[5:]]


@pytest.mark.parametrize(
    ("samples", "reason", "column", "row"),
    [
        (Samples({}, []), Reason.TOO_FEW_ROWS, None, None),
        (Samples({"q": TEN[:9]}, TEN[:9]), Reason.TOO_FEW_ROWS, None, None),
        (Samples({"q": TEN}, TEN, groups=["a", "b"] * 5), Reason.TOO_FEW_GROUPS, None, None),
        (Samples({"q": TEN}, [3] * 10, target_name="overall"), Reason.CONSTANT_TARGET, "overall", None),
        (Samples({"q": TEN}, with_cell(" ")), Reason.BLANK_TARGET, "target", 4),
        (Samples({"q": TEN}, with_cell("good")), Reason.NOT_A_NUMBER, "target", 4),
        (Samples({"q": TEN}, with_cell(float("nan"))), Reason.NOT_FINITE, "target", 4),
        (Samples({"q": TEN}, TEN, target_limits=(0, 7)), Reason.TARGET_OFF_SCALE, "target", 8),
        (Samples({"q": with_cell("4,5")}, TEN), Reason.NOT_A_NUMBER, "q", 4),
        (Samples({"q": with_cell("inf")}, TEN), Reason.NOT_FINITE, "q", 4),
        (Samples({"q": with_cell(10**400)}, TEN), Reason.NOT_FINITE, "q", 4),
        (Samples({"q": TEN}, TEN, indicators=["other"]), Reason.MISSING_COLUMN, "other", None),
        (Samples({}, TEN), Reason.NO_USABLE_INPUTS, None, None),
        (Samples({"q": [1] * 10}, TEN), Reason.NO_USABLE_INPUTS, None, None),
        (Samples({str(n): TEN for n in range(MAX_INPUTS + 1)}, TEN), Reason.TOO_MANY_INPUTS, None, None),
        (Samples({"q": range(10**8)}, range(10**8)), Reason.TOO_MANY_ROWS, None, None),
    ],
)
def test_unusable_samples_are_refused_with_the_place(samples, reason, column, row):
    with pytest.raises(EngineError) as raised:
        fit(samples)
    assert (raised.value.reason, raised.value.column, raised.value.row) == (reason, column, row)


def test_columns_left_out_and_blanks_filled_are_reported():
    rows = range(202)
    columns = {
        "q": [None, *rows[1:]],
        "room": [row % 3 for row in rows],
        "note": [""] * 202,
        "term": ["spring"] * 202,
        "name": [f"person {row}" for row in rows],
        "course": [f"course {row // 2}" for row in rows],
    }
    fitted = fit(Samples(columns, rows, categorical=["room"]))
    assert fitted.input_names == ["q", "room"]
    assert fitted.predictor.networks[0].input_width == 4
    assert fitted.filled_blanks == {"q": 1}
    assert fitted.ignored_columns == {
        "note": Unusable.EMPTY,
        "term": Unusable.CONSTANT,
        "name": Unusable.ALL_DIFFERENT,
        "course": Unusable.TOO_MANY_CATEGORIES,
    }


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        ({"p": [1]}, Reason.MISSING_COLUMN),
        ({"q": ["x"]}, Reason.NOT_A_NUMBER),
        ({"q": ["nan"]}, Reason.NOT_FINITE),
    ],
)
def test_unusable_inputs_get_no_prediction(columns, reason):
    fitted = fit(Samples({"q": TEN}, TEN))
    with pytest.raises(EngineError) as raised:
        fitted.predict(columns)
    assert (raised.value.reason, raised.value.column) == (reason, "q")

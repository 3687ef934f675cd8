import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.errors import Refusal
from common.sheets.writing import xlsx
from nnmodel.datasets import sample_files
from nnmodel.datasets.recipes import Recipe
from nnmodel.datasets.training_sets import Omission
from nnmodel.registry import cards
from nnmodel.training import runs


def read(*lines):
    return sample_files.training_set("\n".join(lines).encode(), "table.csv", "y")


def trained(*lines):
    training_set = read(*lines)
    return runs.store(training_set, runs.fit(training_set, Recipe()), Recipe("m"), None)


@given(st.lists(st.integers(-(10**6), 10**6), min_size=1, max_size=5), st.sampled_from(".,"))
def test_numbers_are_read_with_a_decimal_point_or_comma(hundredths, mark):
    texts = [f"{value / 100:.2f}".replace(".", mark) for value in hundredths]

    samples = read("x;y", *(f"{text};{text}" for text in texts)).samples

    assert list(samples.columns["x"]) == list(samples.target) == [value / 100 for value in hundredths]


def test_a_workbook_and_another_column_order_give_the_same_samples():
    from_text = read("q2,q10,y", "1,,3").samples
    from_book = sample_files.training_set(xlsx(["Y", "q10", "q2"], [[3, None, 1]]), "t.xlsx", "y").samples

    assert list(from_book.columns) == list(from_text.columns) == ["q2", "q10"]
    for samples in (from_book, from_text):
        np.testing.assert_equal(samples.columns, {"q2": [1], "q10": [np.nan]})


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        (["1,1", "", "2,2", "3o,3"], "Row 5, column A (x): “3o” is not a number."),
        (["1,1", "NaN,2"], "Row 3, column A (x): “NaN” is not a number."),
        (["81%,1", "75%,2"], "Row 2, column A (x): “81%” is not a number."),
        (["1,good", "2,bad"], "Row 2, column B (y): “good” is not a number."),
        (["1,1", "2,"], "Row 3, column B (y): The target is empty. Fill it in, or delete the row."),
    ],
)
def test_a_bad_cell_is_named_by_row_column_and_cause(rows, fault):
    with pytest.raises(Refusal) as refusal:
        read("x,y", *rows)

    assert refusal.value.reasons[0] == fault


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([f"{n},{n}" for n in range(9)], "too few samples: 9, where training needs at least 10"),
        ([f"{n},4" for n in range(10)], "“y” is the same in every sample"),
        ([f"4,{n}" for n in range(10)], "nothing to learn from"),
    ],
)
def test_a_table_that_teaches_nothing_is_refused(rows, cause):
    with pytest.raises(Refusal, match=cause):
        runs.fit(read("x,y", *rows), Recipe())


def test_the_card_says_how_each_odd_column_was_treated(db):
    rows = [f"{n},{n or ''},{'lab' if n % 2 else 'talk'},Teacher {n},1,{n}" for n in range(12)]

    card = cards.card(trained(",x,kind,name,year,y", *rows))

    assert [weight.label for weight in card.weights] == ["x", "kind"]
    assert card.treatment == [
        "Column A was ignored, because it has no header.",
        "“name” was ignored, because its text differs in every sample.",
        "“year” was ignored, because it is the same in every sample.",
        "“x” had no value in 1 sample, where its average stood in.",
        "“kind” holds text, so it was read as categories.",
    ]


def test_predicting_reads_each_column_as_it_was_read_in_training(db):
    model = trained("x,kind,y", *(f"{n},{'lab' if n % 2 else 'talk'},{n}" for n in range(12)))

    table = sample_files.predict(model, b"x,kind\n5,lab\n5,101", "new.csv")

    assert table.cautions == [
        "1 row has a value beyond those trained on, so its prediction is less sure: row 3."
    ]
    with pytest.raises(Refusal, match=r"Row 2, column A \(x\): “five” is not a number"):
        sample_files.predict(model, b"x,kind\nfive,lab", "new.csv")
    with pytest.raises(Refusal, match="These columns are missing: kind"):
        sample_files.predict(model, b"x,y\n5,1", "new.csv")


@pytest.mark.parametrize(
    "header", ["id", "Teacher ID", "teacher_id", "teacherId", "No.", "序号", "教师工号", "教师ID"]
)
def test_a_numeric_id_is_no_input(header):
    training_set = read(f"{header},x,y", "1001,1,1", "1002,2,2", "T3,3,3")

    assert list(training_set.samples.columns) == ["x"]
    assert training_set.left_out == [(Omission.IDENTIFIER, 1, header)]


@pytest.mark.parametrize(
    ("header", "cell"), [("valid", "1"), ("quality index", "1"), ("index", "0.5"), ("id", "T1")]
)
def test_a_column_that_only_resembles_an_id_is_kept(header, cell):
    assert list(read(f"{header},y", f"{cell},1").samples.columns) == [header]


@pytest.mark.parametrize("decimals", ["", ".0"])
def test_the_card_names_the_ids_and_the_inputs_that_are_free(db, decimals):
    data = "\n".join(["id,x,size,y", *(f"{n}{decimals},{n},{n % 5},{n}" for n in range(12))]).encode()
    training_set = sample_files.training_set(data, "table.csv", "y", free=["size"])

    card = cards.card(runs.store(training_set, runs.fit(training_set, Recipe()), Recipe("m"), None))

    assert card.treatment[0].startswith("“id” was ignored, because it looks like an ID.")
    assert "These inputs are not indicators, and can move it either way: size." in card.nature

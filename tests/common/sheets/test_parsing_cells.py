from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import Refusal
from common.sheets.cells import parse_decimal, parse_id


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("６０．５", "60.5"),
        ("60,5", "60.5"),
        ("0,125", "0.125"),
        ("1,234.5", "1234.5"),
        ("1.234,5", "1234.5"),
        ("1,234,567", "1234567"),
        ("−3\u00a0", "-3"),
        ("1e-05", "0.00001"),
    ],
)
def test_numbers_are_read_as_people_write_them(text, number):
    assert parse_decimal(text) == Decimal(number)


@pytest.mark.parametrize(
    "text", ["", "1,234", "NaN", "inf", "1e99", "1e999999999", "1_0", "5²", "1,2,3", "8 5"]
)
def test_what_is_not_clearly_a_number_is_refused(text):
    with pytest.raises(Refusal):
        parse_decimal(text)


@settings(derandomize=True, max_examples=50)
@given(st.decimals(-(10**9), 10**9, places=2), st.sampled_from(".,．，"))
def test_the_decimal_mark_makes_no_difference(number, mark):
    assert parse_decimal(f"{number:f}".replace(".", mark)) == number


@pytest.mark.parametrize(
    ("text", "code"),
    [("００１１３", "00113"), ("'007", "007"), ("Ｃ１－\u200b０１", "C1-01"), ("2E3", "2E3")],
)
def test_ids_stay_text(text, code):
    assert parse_id(text) == code


@pytest.mark.parametrize("text", ["2.02411E+11", "2E+11", "113.0", "202,461,000,001"])
def test_an_id_that_was_taken_for_a_number_is_refused(text):
    with pytest.raises(Refusal, match="Format the column as text"):
        parse_id(text)

from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from common.rounding import plain, round_half_up


@pytest.mark.parametrize(
    ("value", "places", "shown"),
    [
        (Fraction(9, 8), 2, "1.13"),
        (Fraction(-9, 8), 2, "-1.13"),
        (Fraction(119, 2), 0, "60"),
        (Fraction(-1, 999), 2, "0.00"),
    ],
)
def test_halves_round_away_from_zero(value, places, shown):
    assert str(round_half_up(value, places)) == shown


@given(st.decimals(-1000, 1000, places=4), st.integers(0, 3))
def test_agrees_with_the_decimal_module(value, places):
    assert round_half_up(value, places) == value.quantize(Decimal(10) ** -places, ROUND_HALF_UP)


def test_plain_decimals_have_no_exponent_or_trailing_zeros():
    assert [plain(Decimal(text)) for text in ("100.00", "1E+2", "0.50", "-0")] == ["100", "100", "0.5", "0"]

"""Exact rounding, half away from zero: 1.125 is 1.13, whatever a binary float makes of it."""

from decimal import Decimal
from fractions import Fraction


def round_half_up(value: Fraction | Decimal | float, places: int = 2) -> Decimal:
    numerator, denominator = value.as_integer_ratio()
    units = (2 * abs(numerator) * 10**places + denominator) // (2 * denominator)
    return Decimal(-units if numerator < 0 else units).scaleb(-places)


def plain(value: Decimal) -> str:
    """A decimal as people write it: no exponent and no trailing zeros."""
    return f"{value.normalize() + 0:f}"

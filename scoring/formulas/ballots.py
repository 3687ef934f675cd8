"""Ballot scores, added up exactly."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import lcm

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Tally:
    """Some ballots' number and the sum of their scores. `squares` serves only the uncertainty."""

    count: int = 0
    total: Fraction = Fraction(0)
    squares: float = 0.0

    @property
    def mean(self) -> Fraction:
        return self.total / self.count


def pooled(tallies: Iterable[Tally]) -> Tally:
    first, *others = [*tallies] or [Tally()]
    for other in others:
        first = Tally(first.count + other.count, first.total + other.total, first.squares + other.squares)
    return first


class BallotScorer:
    """A ballot's score is the weighted mean, over the indicators it answers, of 100 × answer / top.

    Weights and points are scaled to whole numbers, so that NumPy can add them without any rounding.
    """

    def __init__(self, weights: Sequence[Decimal], tops: Sequence[int]) -> None:
        weight_scale = lcm(*(Fraction(weight).denominator for weight in weights))
        self._top_scale = lcm(*tops)
        whole = [int(Fraction(weight) * weight_scale) for weight in weights]
        points = [100 * weight * self._top_scale // top for weight, top in zip(whole, tops, strict=True)]
        # Weights such as 0.0909090909090909 outgrow 64 bits, and take Python's own integers.
        dtype = np.int64 if 100 * sum(whole) * self._top_scale < 2**63 else object
        self._weights = np.array(whole, dtype)
        self._points = np.array(points, dtype)

    def tally(self, answers: NDArray[np.uint8]) -> Tally:
        """`answers` is (ballots, questions), the indicators first. 0 is "not applicable"."""
        answers = answers[:, : len(self._weights)]
        ballots = list(
            zip((answers @ self._points).tolist(), ((answers > 0) @ self._weights).tolist(), strict=True)
        )
        by_weight: Counter[int] = Counter()
        for points, weight in ballots:
            by_weight[weight] += points
        shared = lcm(*by_weight)
        total = sum(points * (shared // weight) for weight, points in by_weight.items())
        squares = sum((points / weight) ** 2 for points, weight in ballots) / self._top_scale**2
        return Tally(len(ballots), Fraction(total, shared * self._top_scale), squares)

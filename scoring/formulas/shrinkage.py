"""Empirical Bayes shrinkage of a class's score toward the term's mean. Advice, never part of a total."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from scoring.formulas.ballots import Tally

Z_90 = NormalDist().inv_cdf(0.95)
ITERATIONS = 30


class Shrunk(NamedTuple):
    score: float
    low: float
    high: float


def shrink(classes: Sequence[Tally]) -> list[Shrunk]:
    """Morris's estimator (1983). Its interval also allows for the term's mean and spread being estimates.

    Three classes or fewer say nothing about the spread, so they keep their own means.
    """
    k = len(classes)
    if not k:
        return []
    counts = np.array([tally.count for tally in classes])
    means = np.array([float(tally.mean) for tally in classes])
    within = (sum(tally.squares for tally in classes) - counts @ means**2) / max(1, counts.sum() - k)
    noise = max(within, 1e-9) / counts
    scores, variances = means, noise
    if k > 3:
        between = means.var()
        for _ in range(ITERATIONS):
            precision = 1 / (noise + between)
            grand_mean = np.average(means, weights=precision)
            between = max(0, np.average(k / (k - 1) * (means - grand_mean) ** 2 - noise, weights=precision))
        pull = (k - 3) / (k - 1) * noise / (noise + between)
        scores = means - pull * (means - grand_mean)
        pull_variance = 2 / (k - 3) * pull**2 * (np.average(noise, weights=precision) + between) * precision
        variances = (
            noise * (1 - pull * (1 - precision / precision.sum())) + pull_variance * (means - grand_mean) ** 2
        )
    margins = Z_90 * np.sqrt(variances)
    rows = np.clip([scores, scores - margins, scores + margins], 0, 100).T
    return [Shrunk(*row) for row in rows.tolist()]

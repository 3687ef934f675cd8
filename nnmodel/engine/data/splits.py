"""Splitting samples so that no group is on both sides. `groups` holds a number for each sample."""

import heapq

import numpy as np

from nnmodel.engine.arrays import Flags, Integers

FOLDS = 5
# The error on fewer rows than this says more about the rows than about the network.
MIN_VALIDATION_ROWS = 5


def folds(groups: Integers, rng: np.random.Generator, count: int = FOLDS) -> list[Flags]:
    """The samples in each of `count` folds of about equal size, or one fold per group if they are fewer."""
    _, group_of_sample, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    count = min(count, len(sizes))
    shuffled = rng.permutation(len(sizes))
    largest_first = shuffled[np.argsort(-sizes[shuffled], kind="stable")]
    fold_of_group = np.empty_like(sizes)
    loads = [(0, fold) for fold in range(count)]
    for group in largest_first:
        load, emptiest = loads[0]
        fold_of_group[group] = emptiest
        heapq.heapreplace(loads, (load + int(sizes[group]), emptiest))
    return [fold_of_group[group_of_sample] == fold for fold in range(count)]


def training_rows(groups: Integers, rng: np.random.Generator, share: float) -> Flags:
    """Whole groups at random, as near that share of the samples as leaves two groups in and one out."""
    _, group_of_sample, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = rng.permutation(len(sizes))
    count = np.abs(sizes[order].cumsum() - share * len(groups)).argmin() + 1
    return np.isin(group_of_sample, order[: np.clip(count, 2, len(sizes) - 1)])


def validation_rows(groups: Integers, rng: np.random.Generator, share: float) -> Flags:
    """About that share of the samples, to decide when to stop; none if they cannot be spared."""
    options = folds(groups, rng, round(1 / share)) if share else []
    usable = [fold for fold in options if MIN_VALIDATION_ROWS <= fold.sum() <= len(groups) / 2]
    return min(usable, key=lambda fold: abs(fold.mean() - share), default=np.zeros(len(groups), bool))

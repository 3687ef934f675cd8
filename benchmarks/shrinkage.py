"""python -m benchmarks.shrinkage [RATINGS.csv]

How well shrinkage does: its interval on simulated terms and, given InstEval's ratings with the columns
teacher_id and q1, its error on real ones.
"""

import csv
import sys
from collections import defaultdict
from fractions import Fraction
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from scoring.formulas.ballots import Tally
from scoring.formulas.shrinkage import shrink

SHUFFLES, LEAST_RATINGS = 20, 60
GAINS = {5: 25, 10: 15, 20: 7}
SIMULATED_CLASSES = 20_000


def coverage(classes: int, spread: float, random: np.random.Generator) -> float:
    """Classes of 5 to 60 answer on five levels, each around its own true mean."""
    covered = []
    for _term in range(SIMULATED_CLASSES // classes):
        truth = np.clip(random.normal(80, spread, classes), 21, 99)
        ballots = [20 + 20 * random.binomial(4, (mean - 20) / 80, random.integers(5, 61)) for mean in truth]
        _score, low, high = _steadied(ballots)
        covered.append((low <= truth) & (truth <= high))
    return float(100 * np.mean(covered))


def gain(lecturers: list[NDArray[np.int64]], first: int, random: np.random.Generator) -> float:
    """The percentage by which the RMSE falls, in estimating the mean of each lecturer's other ratings."""
    gains = []
    for _shuffle in range(SHUFFLES):
        shuffled = [random.permutation(ratings) for ratings in lecturers]
        seen, later = [one[:first] for one in shuffled], np.array([one[first:].mean() for one in shuffled])
        errors = [np.linalg.norm(guess - later) for guess in (_steadied(seen)[0], np.mean(seen, axis=1))]
        gains.append(1 - errors[0] / errors[1])
    return float(100 * np.mean(gains))


def _steadied(classes: list[NDArray[np.int64]]) -> NDArray[np.float64]:
    return np.array(shrink([Tally(len(c), Fraction(int(c.sum())), float((c**2).sum())) for c in classes])).T


def main() -> None:
    random = np.random.default_rng(0)
    for classes in (20, 200, 2000):
        for spread in (3, 8):
            covered = coverage(classes, spread, random)
            print(f"90% interval covers, {classes} classes spread by {spread}: {covered:.1f}%")
    for path in sys.argv[1:]:
        ratings = defaultdict(list)
        with Path(path).open(encoding="utf-8-sig") as file:
            for row in csv.DictReader(file):
                ratings[row["teacher_id"]].append(20 * int(row["q1"]))
        lecturers = [np.array(own) for own in ratings.values() if len(own) >= LEAST_RATINGS]
        for first, target in GAINS.items():
            work = f"RMSE below the plain mean's, {first} ratings, {len(lecturers)} lecturers"
            print(f"{work}: {gain(lecturers, first, random):.1f}% (goal {target}%)")


if __name__ == "__main__":
    main()

"""The figures of a run, and how each stands against its goal."""

import hashlib
import math
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

PASSWORD = "benchmark"
# What `machine_speed` measures, on the machine for which the goals were set.
REFERENCE_PBKDF2_SECONDS = 0.41
REFERENCE_LOOP_SECONDS = 0.26


class Unit(Enum):
    """Each with the power of the machine's speed by which its goals scale, and whether more is better."""

    MS = ("ms", -1, False)
    SECONDS = ("s", -1, False)
    RATE = ("a second", 1, True)
    LEAD = ("× as fast", 0, True)
    KB = ("kB", 0, False)
    MB = ("MB", 0, False)

    def __init__(self, label: str, power: int, more_is_better: bool) -> None:
        self.label, self.power, self.more_is_better = label, power, more_is_better


@dataclass
class Figure:
    work: str
    measured: float
    unit: Unit
    goal: float | None = None
    queries: int | None = None
    peak_mb: float | None = None
    note: str = ""
    covers: str = ""  # The route, command or job that it accounts for.

    def ratio(self, speed: float) -> float:
        """Over 1 is a miss, with the goal scaled to this machine."""
        if self.goal is None:
            return 0
        share = self.measured / (self.goal * speed**self.unit.power)
        return 1 / share if self.unit.more_is_better else share


def machine_speed() -> float:
    """How many times as fast this machine is as the one for which the goals were set."""
    started = time.process_time()
    hashlib.pbkdf2_hmac("sha256", b"x", b"y", 1_200_000)
    pbkdf2, started, table = time.process_time() - started, time.process_time(), {}
    for number in range(2_000_000):
        table[number % 1000] = str(number)
    loop = time.process_time() - started
    print(f"This machine: PBKDF2 {pbkdf2:.2f} s, dictionary loop {loop:.2f} s")
    return math.sqrt(REFERENCE_PBKDF2_SECONDS / pbkdf2 * REFERENCE_LOOP_SECONDS / loop)


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def show(figures: Iterable[Figure], speed: float) -> None:
    print(
        f"\nWorst first. A ratio over 1 misses its goal, once scaled to this machine's {speed:.2f} × speed.\n"
    )
    print(f"{'ratio':>5} {'measured':>9} {'':<9} {'goal':>6} {'queries':>7} {'peak MB':>7}  work")
    for one in sorted(
        figures, key=lambda one: (one.ratio(speed), one.unit.label, one.measured), reverse=True
    ):
        print(
            f"{_cell(one.goal and one.ratio(speed), '.2f'):>5} {one.measured:>9.2f} {one.unit.label:<9} "
            f"{_cell(one.goal, 'g'):>6} {_cell(one.queries, 'd'):>7} {_cell(one.peak_mb, '.1f'):>7}  "
            f"{one.work}{one.note and f' ({one.note})'}"
        )


def _cell(value: float | None, style: str) -> str:
    return "" if value is None else format(value, style)

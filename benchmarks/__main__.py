"""python -m benchmarks [--size S] [--seed N] [--only SUITE ...]

Builds the demo college in a scratch folder, or in the empty database at DATABASE_URL, and times every route,
command and job on it. It fails if it missed one.
"""

import argparse
import os
import secrets
import sys
import tempfile
from importlib import import_module

import django
from django.utils import translation

from benchmarks import report
from benchmarks.measuring import in_subprocess

# In this order, since the last ones leave more data behind.
SUITES = ("pages", "previews", "rush", "jobs", "commands")
WITH_SCIKIT_LEARN = "model_speed"  # Needs `scripts/install --group benchmarks`.


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--size", default="college", choices=["small", "college", "university"])
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: a fresh one")
    parser.add_argument("--only", nargs="+", choices=[*SUITES, WITH_SCIKIT_LEARN], default=SUITES)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="pingjiao-benchmark-") as folder:
        os.environ.update(
            PINGJIAO_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="pingjiao.settings", OPENBLAS_NUM_THREADS="1"
        )
        django.setup()
        translation.activate("en")
        print(f"Size {options.size}, seed {options.seed}")
        speed = report.machine_speed()
        figures = in_subprocess(import_module("benchmarks.college").build, options.size, options.seed)
        expected: set[str] = set()
        for suite in (import_module(f"benchmarks.suites.{name}") for name in options.only):
            figures += in_subprocess(suite.run, options.size)
            expected |= in_subprocess(suite.subjects) if hasattr(suite, "subjects") else set()
    report.show(figures, speed)
    if missed := expected - {figure.covers for figure in figures}:
        sys.exit(f"Not timed: {', '.join(sorted(missed))}")


main()

"""python -m benchmarks [--size S] [--only SUITE ...]

Builds the demo college in a scratch folder, or in the empty database at DATABASE_URL, and times it.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
import time
from importlib import import_module

import django

from benchmarks.report import PASSWORD

SUITES = ("pages", "rush", "jobs", "scoring", "files")
WITH_SCIKIT_LEARN = "model_speed"  # Needs `scripts/install --group benchmarks`.


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--size", default="college", choices=["small", "college", "university"])
    parser.add_argument("--only", nargs="+", choices=[*SUITES, WITH_SCIKIT_LEARN], default=SUITES)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="pingjiao-benchmark-") as folder:
        os.environ.update(
            PINGJIAO_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="pingjiao.settings", OPENBLAS_NUM_THREADS="1"
        )
        print(f"This machine: PBKDF2 {_pbkdf2_seconds():.2f} s, dictionary loop {_loop_seconds():.2f} s")
        demo = ["demo", "--no-serve", "--size", options.size, "--password", PASSWORD]
        subprocess.run([sys.executable, "manage.py", *demo], check=True, stdout=subprocess.DEVNULL)
        django.setup()
        for suite in options.only:
            import_module(f"benchmarks.{suite}").run()


def _pbkdf2_seconds() -> float:
    started = time.process_time()
    hashlib.pbkdf2_hmac("sha256", b"x", b"y", 1_200_000)
    return time.process_time() - started


def _loop_seconds() -> float:
    started, table = time.process_time(), {}
    for number in range(2_000_000):
        table[number % 1000] = str(number)
    return time.process_time() - started


main()

"""Each command's work in this process, as wall time. Starting the command is timed apart."""

import io
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command

from benchmarks.report import line
from campus.models import Term
from common.sheets.writing import xlsx
from monitoring import exports


def run() -> None:
    *_older, term, _current = Term.objects.all()
    with _timed("start a command"):
        subprocess.run(
            [sys.executable, "manage.py", "export", "terms"], check=True, stdout=subprocess.DEVNULL
        )
    with _timed("score", 1):
        _command("score", "--term", term)
    for kind in ("teacher-scores", "section-scores", "student-scores"):
        with _timed(f"export {kind} to xlsx", 1.5):
            _command("export", kind, "--term", term, "--output", settings.DATA_DIR / "scores.xlsx")
    with _timed("model train on a term"):
        _command("model", "train", "--term", term, "--name", "Benchmark")

    # The same roster with other ids, so that every person in it is new.
    headers, rows = exports.roster(term)
    ids = {headers.index("teacher_id"), headers.index("student_id")}
    roster = settings.DATA_DIR / "roster.xlsx"
    roster.write_bytes(
        xlsx(headers, ([f"N{c}" if n in ids else c for n, c in enumerate(row)] for row in rows))
    )
    with _timed("import a roster from xlsx, people included", 9):
        _command("import", "roster", roster, "--term", "2001-2002-1")
    line("this process's peak memory", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, "MiB")


def _command(*arguments: object) -> None:
    call_command(*map(str, arguments), stdout=io.StringIO(), stderr=io.StringIO())


@contextmanager
def _timed(work: str, target: float | None = None) -> Iterator[None]:
    started = time.perf_counter()
    yield
    line(work, time.perf_counter() - started, "s", target)

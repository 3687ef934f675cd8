"""Importing a term's files, and how long a student's ballot waits meanwhile."""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

from django.conf import settings

from accounts.models import Person
from benchmarks.report import line
from campus.models import Term
from common.sheets.writing import xlsx
from evaluation import ballots, questionnaires
from evaluation.answers import Filled
from imports.importing import import_file
from imports.upload import File, Upload
from monitoring import exports
from scoring import results

NEW_TERM = "2002-2003-1"


def run() -> None:
    *_older, term, _current = Term.objects.all()
    scores = partial(exports.student_scores, results.find(term, None))
    _time("write student-scores as xlsx, CPU", lambda: xlsx(*scores()), 1.5)
    for kind, export, target in (("roster", exports.roster, 9), ("marks", exports.marks, None)):
        upload = Upload([File(f"{kind}.xlsx", _with_new_ids(export(term), "F"))], term=NEW_TERM)
        _time(f"import {kind} from xlsx, CPU", partial(import_file, kind, upload), target)
    _rate_during_import(_with_new_ids(exports.roster(term), "G"))


def _with_new_ids(export: exports.Export, prefix: str) -> bytes:
    ids = {position for position, key in enumerate(export.headers) if key.endswith("_id")}
    return xlsx(
        export.headers, ([prefix + c if n in ids else c for n, c in enumerate(row)] for row in export.rows)
    )


def _time(work: str, task: Callable[[], object], target: float | None) -> None:
    started = time.process_time()
    task()
    line(work, time.process_time() - started, "s", target)


def _rate_during_import(roster: bytes) -> None:
    path = settings.DATA_DIR / "another-roster.xlsx"
    path.write_bytes(roster)
    command = [sys.executable, "manage.py", "import", "roster", str(path), "--term", "2003-2004-1"]
    waits = []
    students = iter(Person.objects.filter(kind=Person.Kind.STUDENT).order_by("code"))
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as importing:
        while importing.poll() is None:
            waits += _rate_one(next(students))
            time.sleep(0.02)
    if importing.returncode:
        raise RuntimeError("The import failed.")
    line("longest wait of a ballot during a roster's import", max(waits), "s", note=f"{len(waits)} cast")


def _rate_one(student: Person) -> list[float]:
    """The seconds that the student's next ballot took, if they have one."""
    task = next((task for task in ballots.open_tasks(student) if not task.is_done), None)
    if task is None:
        return []
    answers = bytes(question.top for question in questionnaires.by_id(task.questionnaire_id).questions)
    started = time.perf_counter()
    ballots.cast(task, student, Filled(answers))
    return [time.perf_counter() - started]

"""The preview of a rule change, and the pages around a draft, in this process."""

import statistics
import time
from collections.abc import Callable
from typing import Any

from django.test import Client

from accounts.models import Person, RoleName
from benchmarks.report import PASSWORD, line
from campus.models import Term
from common import audit
from pingjiao.demo.college import ACCOUNTS
from scoring import parameters, results, rule_sets

REPEATS = 9


def run() -> None:
    *_older, term, _current = Term.objects.all()
    office = Client(headers={"Accept-Encoding": "gzip"})
    office.post("/accounts/login/", {"username": ACCOUNTS[RoleName.OFFICE], "password": PASSWORD})
    saved = {**parameters.values_of(rule_sets.current().rules), "term": term.code}

    def preview(**values: object) -> Any:
        return office.post("/rules/preview/", {**saved, **values})

    def weights(step: int) -> Any:
        return preview(**{"weights.student": 49 - step, "weights.expert": 26 + step})

    def after_a_change(step: int) -> Any:
        audit.record(None, "Benchmark")
        return weights(step)

    _time("preview new weights for every teacher", weights, 300)
    _time("preview a new pass mark", lambda step: preview(**{"marks.pass_mark": 61 + step}), 300)
    _time("first preview after the term's data changed", after_a_change, 300)
    _time("compute a draft", lambda _step: results.compute_draft(term, None), 1000)
    teacher = Person.objects.get(code=ACCOUNTS[RoleName.TEACHER])
    pages = (
        "results",
        "results/publish",
        "results/changes",
        "results/decisions",
        "results/quality",
        "results/year",
    )
    targets = {
        f"/{page}/": 100
        for page in (*pages, f"results/decisions/{teacher.pk}", "rules", "api/v1/year-scores")
    }
    for path, target in {**targets, f"/results/teachers/{teacher.pk}/": 30}.items():
        _time(f"with a draft: {path}", lambda _step: office.get(path, {"term": term.code}), target)  # noqa: B023


def _time(work: str, attempt: Callable[[int], Any], target: float) -> None:
    seconds, cpu = [], []
    for step in range(REPEATS):
        started, used = time.perf_counter(), time.process_time()
        if (status := getattr(attempt(step), "status_code", 200)) != 200:
            raise RuntimeError(f"{work} answered {status}")
        seconds.append(time.perf_counter() - started)
        cpu.append(time.process_time() - used)
    line(
        work,
        1000 * statistics.median(seconds),
        "ms",
        target,
        f"{1000 * statistics.median(cpu):.0f} ms CPU in Python",
    )

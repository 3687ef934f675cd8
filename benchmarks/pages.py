"""Each page in this process, one at a time: the median wall time, which includes the database's share."""

import gzip
import re
import statistics
import time
from collections.abc import Callable
from typing import Any

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from accounts.models import Person, RoleName
from benchmarks.report import PASSWORD, line
from campus.models import Term
from evaluation import ballots
from evaluation.models import Round
from pingjiao.demo.college import ACCOUNTS

REPEATS = 15


def run() -> None:
    *_older, term, current = Term.objects.all()
    student, teacher = (
        Person.objects.get(code=ACCOUNTS[role]) for role in (RoleName.STUDENT, RoleName.TEACHER)
    )
    ballot = f"/rate/{ballots.open_tasks(student)[0].box_id}/"
    section = term.sections.earliest("pk")
    targets: dict[RoleName, dict[str, float]] = {
        RoleName.STUDENT: {"/": 8, ballot: 100, f"/my/marks/?term={term}": 100},
        RoleName.TEACHER: {"/": 100, "/my/results/": 30, "/my/feedback/": 100, "/observe/": 100},
        RoleName.EXPERT: dict.fromkeys(["/", "/observe/"], 100),
        RoleName.LEADER: dict.fromkeys(["/", f"/results/?term={term}"], 100),
        RoleName.ASSISTANT: dict.fromkeys(["/", "/chase/"], 100),
        RoleName.OFFICE: {
            f"/rounds/{term.rounds.get().pk}/comments/": 100,
            f"/marks/{current.sections.earliest('pk').pk}/enter/": 100,
            f"/api/v1/rounds/{current.rounds.get().pk}/progress/": 100,
            f"/results/teachers/{teacher.pk}/?term={term}": 30,
            **dict.fromkeys(
                ["/", "/rounds/", f"/rounds/{Round.objects.latest('pk').pk}/", "/chase/", "/results/"], 100
            ),
            **dict.fromkeys(
                [
                    f"/marks/{section.pk}/",
                    "/timetable/",
                    "/paper/",
                    "/chase/classes/",
                    "/visits/",
                    "/visits/quotas/?party=peer",
                    "/visits/unseen/",
                    "/rounds/new/",
                    "/models/",
                    "/rules/",
                    "/codes/",
                    "/imports/",
                ],
                100,
            ),
            **{
                f"/{page}/?term={term}": 100
                for page in ("results", "marks", "predictions", "results/publish")
            },
            **{
                f"/api/v1/{kind}/?term={term}": 100
                for kind in ("teacher-scores", "section-scores", "predictions")
            },
        },
        RoleName.ADMIN: dict.fromkeys(["/", "/people/", "/audit/"], 100),
    }
    credentials = {"username": student.code, "password": PASSWORD}
    _time("sign in", lambda: Client().post("/accounts/login/", credentials), 40, status=302)
    for role, pages in targets.items():
        client = Client(headers={"Accept-Encoding": "gzip"})
        client.post("/accounts/login/", {**credentials, "username": ACCOUNTS[role]})
        for path, target in pages.items():
            _time(f"{role.value} {path}", lambda: client.get(path), target)  # noqa: B023
        if role == RoleName.STUDENT:
            line("ballot page with its assets", _transferred(client, ballot) / 1000, "kB", 100)


def _time(work: str, request: Callable[[], Any], target: float, status: int = 200) -> None:
    if (answer := request()).status_code != status:
        raise RuntimeError(f"{work} answered {answer.status_code}")
    seconds = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        request()
        seconds.append(time.perf_counter() - started)
    with CaptureQueriesContext(connection) as queries:
        request()
    line(work, 1000 * statistics.median(seconds), "ms", target, f"{len(queries)} queries")


def _transferred(client: Client, path: str) -> int:
    page = client.get(path).content
    assets = set(re.findall(r'"(/static/[^"]+)"', gzip.decompress(page).decode()))
    return len(page) + sum(len(client.get(asset).getvalue()) for asset in assets)

"""Students rating at once, against `pingjiao serve` on loopback."""

import asyncio
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from django.db.models import Sum

from accounts.models import Person
from benchmarks import files, goals
from benchmarks.college import account
from benchmarks.report import Figure, Unit, say
from benchmarks.suites import bad_connections
from benchmarks.suites.http_client import Client
from campus.models import Term
from evaluation.models import Box, Receipt
from evaluation.rounds import lifecycle
from reports import exports

STEADY_CLIENTS, STEADY_STUDENTS = 16, 320
BAD_CONNECTIONS, HINDERED_STUDENTS = 200, 8
DEADLINE_CLIENTS, DEADLINE_STUDENTS = 200, 600
OFFICE_PAGES = ("/", "/rounds/", "/chase/", "/results/?term={term}", "/predictions/?term={term}")
Step = Callable[[Client], Awaitable[int]]


def run(size: str) -> list[Figure]:
    *_older, term, _current = Term.objects.all()
    roster = files.with_new_ids(exports.roster(term), "G")
    with _serving() as (port, server_id):
        figures = [
            _among_bad_connections(port),
            _steady(port),
            *_deadline(port, term, "a model trains", "model", "train", "--term", term.code, "--name", "Rush"),
            *_deadline(
                port, term, "a roster is imported", "import", "roster", str(roster), "--term", "2003-2004-1"
            ),
        ]
        return [
            *figures,
            Figure("the largest web worker", _web_worker_mb(server_id), Unit.MB, goals.WEB_WORKER_MB),
        ]


def _steady(port: int) -> Figure:
    say("Rating ...")
    students = _yet_to_begin(port, STEADY_STUDENTS)
    asyncio.run(_together(students, Client.sign_in, STEADY_CLIENTS))
    work = f"ballots, form then submit, {STEADY_CLIENTS} clients"
    return _ballot_rate(work, _together(students, Client.rate, STEADY_CLIENTS), goals.BALLOTS_A_SECOND)


def _among_bad_connections(port: int) -> Figure:
    say("Rating among bad connections ...")
    students = _yet_to_begin(port, HINDERED_STUDENTS)

    async def rate() -> None:
        async with bad_connections.held(port, BAD_CONNECTIONS):
            await _together(students, Client.sign_in_and_rate, 1)

    asyncio.run(rate())
    work = f"the longest wait among {BAD_CONNECTIONS} silent, stalled or trickling connections"
    longest = max((wait for one in students for wait in one.waits), default=0)
    return Figure(work, 1000 * longest, Unit.MS, goals.HINDERED_WAIT_MS)


def _deadline(port: int, term: Term, meanwhile: str, *command: str) -> list[Figure]:
    """Each student signs in and casts all their ballots, while the office browses and the command runs."""
    say(f"The deadline rush while {meanwhile} ...")
    students, office = _yet_to_begin(port, DEADLINE_STUDENTS), Client(account("office"), port)
    if not students:
        return []

    async def browse() -> None:
        async with office:
            await office.sign_in()
        for page in cycle(OFFICE_PAGES):
            async with office:
                await office.request(page.format(term=term))
            await asyncio.sleep(0.5)

    async def rush() -> int:
        browsing = asyncio.create_task(browse())
        cast = await _together(students, Client.sign_in_and_rate, DEADLINE_CLIENTS)
        if not browsing.cancel():
            browsing.result()
        return cast

    with subprocess.Popen([sys.executable, "manage.py", *command], stderr=subprocess.DEVNULL) as background:
        rate = _ballot_rate(f"deadline rush of {DEADLINE_CLIENTS} clients while {meanwhile}: ballots", rush())
    if background.returncode:
        raise RuntimeError(f"{command} failed")
    waits = {"a student": [wait for one in students for wait in one.waits], "the office": office.waits}
    return [
        rate,
        *(
            Figure(
                f"deadline rush while {meanwhile}: median wait of {whom}",
                1000 * statistics.median(seconds),
                Unit.MS,
                note=f"longest {1000 * max(seconds):.0f} ms",
            )
            for whom, seconds in waits.items()
            if seconds
        ),
    ]


def _ballot_rate(work: str, rating: Coroutine[None, None, int], goal: float | None = None) -> Figure:
    before, started = _ballots(), time.perf_counter()
    cast = asyncio.run(rating)
    rate = cast / (time.perf_counter() - started)
    return Figure(work, rate, Unit.RATE, goal, note=f"{cast} cast, {cast - (_ballots() - before)} lost")


async def _together(students: list[Client], step: Step, clients: int) -> int:
    async def client(queue: Iterator[Client]) -> int:
        done = 0
        for student in queue:
            async with student:
                done += await step(student)
        return done

    queue = iter(students)
    return sum(await asyncio.gather(*(client(queue) for _ in range(clients))))


def _yet_to_begin(port: int, most: int) -> list[Client]:
    has_begun = Receipt.objects.filter(box__subject__part__round__in=lifecycle.open_rounds()).exclude(
        rater=None
    )
    students = Person.objects.filter(kind=Person.Kind.STUDENT, password__startswith="argon2")
    codes = students.exclude(pk__in=has_begun.values("rater")).order_by("code").values_list("code", flat=True)
    return [Client(code, port) for code in codes[:most]]


def _ballots() -> int:
    return Box.objects.aggregate(sum=Sum("count"))["sum"]


@contextmanager
def _serving() -> Iterator[tuple[int, int]]:
    """The server's port and process id."""
    command = [sys.executable, "manage.py", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            ports = (re.search(r"127.0.0.1:(\d+)/", text) for text in server.stderr or ())
            yield int(next(filter(None, ports))[1]), server.pid
        finally:
            server.terminate()


def _web_worker_mb(server_id: int) -> float:
    """The peak resident memory of the server's grandchildren, as Linux reports it."""

    def children(process: int | str) -> list[str]:
        return Path(f"/proc/{process}/task/{process}/children").read_text().split()

    workers = [worker for child in children(server_id) for worker in children(child)]
    statuses = "".join(Path(f"/proc/{worker}/status").read_text() for worker in workers)
    return max(map(int, re.findall(r"VmHWM:\s+(\d+)", statuses))) * 1024 / 1e6

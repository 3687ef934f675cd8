"""Students rating at once against `pingjiao serve` on loopback: each fetches a form, submits it and goes on."""

import asyncio
import re
import subprocess
import sys
import time
import zlib
from collections.abc import Iterator
from random import Random
from urllib.parse import urlencode

from django.db.models import Sum

from accounts.models import Person
from benchmarks.report import PASSWORD, line
from evaluation import rounds
from evaluation.models import Box, Receipt

CLIENTS = 16
STUDENTS = 320


class Student:
    """Just enough HTTP, so that the load generator leaves the cores to the server."""

    def __init__(self, code: str, port: int) -> None:
        self.code, self.port = code, port
        self.cookies: dict[str, str] = {}
        self.next_ballot = ""

    async def connect(self) -> None:
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)

    async def request(self, path: str, fields: dict[str, str] | None = None) -> str:
        """The page that a GET returns, or the address to which a POST redirects."""
        body = urlencode({**fields, "csrfmiddlewaretoken": self.cookies["csrftoken"]}) if fields else ""
        cookies = "; ".join(map("=".join, self.cookies.items()))
        self.writer.write(
            f"{'POST' if fields else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\nCookie: {cookies}\r\n"
            "Accept-Encoding: gzip\r\nContent-Type: application/x-www-form-urlencoded\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        content = await self.reader.readexactly(int(re.findall(r"Content-Length: (\d+)", head)[0]))
        if not head.startswith("HTTP/1.1 302" if fields else "HTTP/1.1 200"):
            raise RuntimeError(f"{path}: {head.splitlines()[0]}")
        self.cookies.update(re.findall(r"Set-Cookie: +(\w+)=([^;]*)", head))
        return re.findall(r"Location: (\S+)", head)[0] if fields else zlib.decompress(content, 31).decode()

    async def sign_in(self) -> int:
        await self.request("/accounts/login/")
        await self.request("/accounts/login/", {"username": self.code, "password": PASSWORD})
        self.next_ballot = re.findall(r"/rate/\d+/", await self.request("/"))[0]
        return 1

    async def rate(self) -> int:
        random, cast = Random(self.code), 0
        while self.next_ballot != "/":
            form = await self.request(self.next_ballot)
            answers = {key: random.choice("345") for key in re.findall(r'name="(\w+)" value="1"', form)}
            self.next_ballot = await self.request(
                self.next_ballot, {**answers, "comment": "讲得很清楚，希望多一些练习。"}
            )
            cast += 1
        return cast


def run() -> None:
    has_begun = Receipt.objects.filter(box__subject__part__round__in=rounds.open_rounds()).values("rater")
    fresh = Person.objects.filter(kind=Person.Kind.STUDENT).exclude(pk__in=has_begun).order_by("code")
    command = [sys.executable, "manage.py", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = next(
                int(match[1])
                for text in server.stderr or ()
                if (match := re.search(r"127.0.0.1:(\d+)/", text))
            )
            students = [Student(code, port) for code in fresh.values_list("code", flat=True)[:STUDENTS]]
            before = _ballots()
            asyncio.run(_all(students, "sign_in"))
            cast, seconds = asyncio.run(_all(students, "rate"))
        finally:
            server.terminate()
    lost = cast - (_ballots() - before)
    line(
        f"ballots (form, then submit; {CLIENTS} clients)",
        cast / seconds,
        "a second",
        205,
        f"{cast} cast, {lost} lost",
    )


def _ballots() -> int:
    return Box.objects.aggregate(sum=Sum("count"))["sum"]


async def _all(students: list[Student], step: str) -> tuple[int, float]:
    async def client(queue: Iterator[Student]) -> int:
        done = 0
        for student in queue:
            await student.connect()
            done += await getattr(student, step)()
            student.writer.close()
        return done

    queue, started = iter(students), time.perf_counter()
    done = sum(await asyncio.gather(*(client(queue) for _ in range(CLIENTS))))
    return done, time.perf_counter() - started

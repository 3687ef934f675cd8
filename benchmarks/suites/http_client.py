"""A person at a browser, in just enough HTTP that the load generator leaves the cores to the server."""

import asyncio
import re
import time
import zlib
from random import Random
from urllib.parse import urlencode

from benchmarks.report import PASSWORD


class Client:
    def __init__(self, code: str, port: int) -> None:
        self.code, self.port = code, port
        self.cookies: dict[str, str] = {}
        self.next_ballot = ""
        self.waits: list[float] = []

    async def __aenter__(self) -> None:
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)

    async def __aexit__(self, *exception: object) -> None:
        self.writer.close()

    async def request(self, path: str, fields: dict[str, str] | None = None) -> str:
        """The page that a GET returns, or the address to which a POST redirects. Anything else ends the run."""
        body = urlencode({**fields, "csrfmiddlewaretoken": self.cookies["csrftoken"]}) if fields else ""
        cookies, started = "; ".join(map("=".join, self.cookies.items())), time.perf_counter()
        self.writer.write(
            f"{'POST' if fields else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\nCookie: {cookies}\r\n"
            "Accept-Encoding: gzip\r\nContent-Type: application/x-www-form-urlencoded\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = (await self.reader.readuntil(b"\r\n\r\n")).decode()
        content = await self.reader.readexactly(int(re.findall(r"Content-Length: (\d+)", head)[0]))
        self.waits.append(time.perf_counter() - started)
        if not head.startswith("HTTP/1.1 302" if fields else "HTTP/1.1 200"):
            raise RuntimeError(f"{path}: {head.splitlines()[0]}")
        self.cookies.update(re.findall(r"Set-Cookie: +(\w+)=([^;]*)", head))
        return re.findall(r"Location: (\S+)", head)[0] if fields else zlib.decompress(content, 31).decode()

    async def sign_in(self) -> int:
        await self.request("/accounts/login/")
        await self.request("/accounts/login/", {"username": self.code, "password": PASSWORD})
        self.next_ballot = next(iter(re.findall(r"/rate/\d+/", await self.request("/"))), "/")
        return 0

    async def rate(self) -> int:
        """Says how many ballots were cast."""
        random, cast = Random(self.code), 0
        while self.next_ballot != "/":
            form = await self.request(self.next_ballot)
            answers = {key: random.choice("345") for key in re.findall(r'name="(\w+)" value="1"', form)}
            self.next_ballot = await self.request(
                self.next_ballot, {**answers, "comment": "讲得很清楚，希望多一些练习。"}
            )
            cast += 1
        return cast

    async def sign_in_and_rate(self) -> int:
        return await self.sign_in() + await self.rate()

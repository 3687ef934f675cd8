"""Phones on a poor network, as the server on loopback sees them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import cycle, islice

HEAD = b"POST /accounts/login/ HTTP/1.1\r\nHost: localhost\r\nCookie: csrftoken=" + b"a" * 32
BODY = HEAD + b"\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: 9000\r\n\r\nusername="
UNREAD = b"GET /accounts/login/ HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
# What each sends at first, and what it adds twice a second.
HABITS = [(b"", b""), (HEAD, b""), (HEAD, b"a"), (BODY, b""), (BODY, b"a"), (UNREAD, b"")]


@asynccontextmanager
async def held(port: int, count: int) -> AsyncIterator[None]:
    writers = {}
    for start, drop in islice(cycle(HABITS), count):
        _reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(start)
        writers[writer] = drop

    async def trickle() -> None:
        while True:
            await asyncio.sleep(0.5)
            for writer, drop in writers.items():
                writer.write(drop)

    trickling = asyncio.create_task(trickle())
    try:
        yield
    finally:
        trickling.cancel()
        for writer in writers:
            writer.close()

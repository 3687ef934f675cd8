"""Who a web worker drops, on a clock that the test turns."""

import asyncio
import socket
from types import SimpleNamespace

import pytest

from pingjiao.server.web import clients


@pytest.mark.parametrize(("bytes_a_second", "dropped_at"), [(0, 31), (1, 31), (250, 61), (500, None)])
def test_a_client_stays_for_as_long_as_it_keeps_pace(monkeypatch, bytes_a_second, dropped_at):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(clients, "time", clock)

    async def watch(ours, theirs):
        pool = clients.Pool()
        pool.add(client := clients.Client(ours, pool))
        client.task = None
        with client.being_served():
            clock.now = 1000  # However long the application takes.
            pool.enforce_limits()
        for second in range(1, 100):
            clock.now += 1
            theirs.sendall(bytes(bytes_a_second))
            await client.read_body(bytes_a_second)
            pool.enforce_limits()
            if not pool:
                return second
        return None

    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.setblocking(False)
        assert asyncio.run(watch(ours, theirs)) == dropped_at

"""Requests to which no link or ready-filled form leads."""

from collections.abc import Iterator

from benchmarks.browsing import Request


def requests(role: str) -> Iterator[Request]:
    yield Request("/healthz")

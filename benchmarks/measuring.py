"""Time, queries and memory of a piece of work."""

import multiprocessing
import resource
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db import connection, connections, transaction

T = TypeVar("T")


@dataclass
class Cost:
    seconds: float = 0
    queries: int = 0


@contextmanager
def measured() -> Iterator[Cost]:
    """Wall time, which includes the database's share."""
    cost = Cost()

    def count(execute: Callable[..., Any], *arguments: Any) -> Any:
        cost.queries += 1
        return execute(*arguments)

    with connection.execute_wrapper(count):
        started = time.perf_counter()
        yield cost
        cost.seconds = time.perf_counter() - started


@contextmanager
def rolled_back() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def in_subprocess(work: Callable[..., T], *arguments: Any) -> T:
    """Run in a process of its own, so that its caches start cold and its memory is its own."""
    connections.close_all()
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(work, *arguments).result()


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6

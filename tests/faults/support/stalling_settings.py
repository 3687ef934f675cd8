"""The product's settings, plus a way to hold a process inside a transaction. See `crashes.Stall`."""

import os
import time
from pathlib import Path

from django.db.backends.signals import connection_created

from pingjiao.settings import *  # noqa: F403

FOLDER = Path(os.environ["STALL_FOLDER"])


def stall_if_asked(execute, sql, parameters, many, context):
    result = execute(sql, parameters, many, context)
    held = FOLDER / f"held-{os.getpid()}"
    try:
        if sql.startswith((FOLDER / "wanted").read_text()):
            (FOLDER / "wanted").rename(held)  # Only one process can win this.
            while held.exists():
                time.sleep(0.05)
    except FileNotFoundError:
        pass
    return result


def watch(connection, **signal):
    connection.execute_wrappers[:] = [stall_if_asked]


connection_created.connect(watch)

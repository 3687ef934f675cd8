"""Processes that `serve` started stop with it, even after kill -9, and so free the port for the next start."""

import os
import signal
import threading

# Names the reading end of a pipe that only `serve` can write to.
VARIABLE = "_PINGJIAO_LIFELINE"


def hold() -> None:
    if descriptor := os.environ.pop(VARIABLE, None):
        threading.Thread(target=_stop_when_cut, args=[int(descriptor)], daemon=True).start()


def _stop_when_cut(descriptor: int) -> None:
    os.read(descriptor, 1)
    os.kill(os.getpid(), signal.SIGTERM)

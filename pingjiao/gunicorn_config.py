"""gunicorn's settings: `gunicorn --config python:pingjiao.gunicorn_config`."""

import os
import signal

wsgi_app = "pingjiao.wsgi"
workers = int(os.environ.get("WEB_CONCURRENCY") or min(8, (os.cpu_count() or 1) + 1))
# A threaded worker is not held by an idle browser connection. More than two only contend for the interpreter.
threads = 2
preload_app = True
graceful_timeout = 3
loglevel = "warning"
control_socket_disable = True


def post_worker_init(worker: object) -> None:
    """Ctrl-C reaches a worker both directly and through its master, and the two at once can deadlock it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

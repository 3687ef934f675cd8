#!/usr/bin/env python3
"""Run a command against a throwaway PostgreSQL and Redis, on free loopback ports.

    scripts/with_services.py scripts/test

The command gets DATABASE_URL and REDIS_URL. Both servers are stopped and their files removed afterwards.
"""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

START_SECONDS = 60


def program(name: str) -> str:
    # Debian and Ubuntu keep PostgreSQL's server programs off the PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda folder: float(folder.parent.name))
    found = shutil.which(name, path=os.pathsep.join([*map(str, debian[-1:]), os.environ["PATH"]]))
    return found or sys.exit(f"{name} is not installed. On Debian: apt-get install postgresql redis-server")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


@contextmanager
def running(command: list[str], is_ready: Callable[[], bool], folder: Path, **options: Any) -> Iterator[None]:
    log_path = folder / f"{Path(command[0]).name}.log"
    with log_path.open("w") as log:
        server = subprocess.Popen(
            command, stdout=log, stderr=log, cwd=folder, start_new_session=True, **options
        )
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_ready():
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"{command[0]} did not start:\n{log_path.read_text()}")
            time.sleep(0.1)
        yield
    finally:
        server.send_signal(signal.SIGINT)
        server.wait()


@contextmanager
def postgresql(folder: Path) -> Iterator[str]:
    as_user: dict[str, Any] = {}
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
        nobody = pwd.getpwnam("nobody")
        as_user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    port, password = str(free_port()), secrets.token_hex(16)
    (folder / "password").write_text(password)
    (folder / "password").chmod(0o644)  # The folder itself is private.
    options = "-D data -U pingjiao -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
    subprocess.run(
        [program("initdb"), *options.split()], cwd=folder, check=True, stdout=subprocess.DEVNULL, **as_user
    )
    command = [program("postgres"), "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""]
    with running(
        command, lambda: succeeds(program("pg_isready"), "-h", "127.0.0.1", "-p", port), folder, **as_user
    ):
        yield f"postgres://pingjiao:{password}@127.0.0.1:{port}/postgres"


@contextmanager
def redis(folder: Path) -> Iterator[str]:
    port, password = str(free_port()), secrets.token_hex(16)
    command = [
        program("redis-server"),
        "--bind",
        "127.0.0.1",
        "--port",
        port,
        "--save",
        "",
        "--requirepass",
        password,
    ]
    with running(command, lambda: succeeds(program("redis-cli"), "-p", port, "-a", password, "ping"), folder):
        yield f"redis://:{password}@127.0.0.1:{port}/0"


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    with (
        tempfile.TemporaryDirectory(prefix="pingjiao-services-") as folder,
        postgresql(Path(folder)) as database_url,
        redis(Path(folder)) as redis_url,
    ):
        return subprocess.call(
            sys.argv[1:], env={**os.environ, "DATABASE_URL": database_url, "REDIS_URL": redis_url}
        )


if __name__ == "__main__":
    sys.exit(main())

"""Killing the processes that a test started, at the worst moment rather than by luck."""

import os
import resource
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.site import wait_for


class Stall:
    """Holds the first process that runs a given statement, before its transaction ends."""

    def __init__(self, folder):
        self.folder = folder
        self.settings = {
            "DJANGO_SETTINGS_MODULE": "tests.faults.support.stalling_settings",
            "PYTHONPATH": str(Path(__file__).parents[3]),
            "STALL_FOLDER": str(folder),
            "PINGJIAO_SWEEP_SECONDS": "2",
            "WEB_CONCURRENCY": "2",
        }

    @contextmanager
    def after(self, statement):
        """Gives a function that waits for the stall, and returns the process's id."""
        (self.folder / "draft").write_text(statement)
        (self.folder / "draft").rename(self.folder / "wanted")
        try:
            yield lambda: int(
                wait_for(lambda: next(self.folder.glob("held-*"), None)).name.removeprefix("held-")
            )
        finally:
            for path in self.folder.iterdir():
                path.unlink(missing_ok=True)


def living():
    """Each process's id, parent's id, group's id and command line."""
    table = subprocess.check_output(["ps", "-Aww", "-o", "stat=,pid=,ppid=,pgid=,args="], text=True)
    rows = (line.split(maxsplit=4) for line in table.splitlines())
    return [(*map(int, row[1:4]), row[-1]) for row in rows if not row[0].startswith("Z")]


def processes_of(site, word=""):
    return [pid for pid, _parent, group, command in living() if group == site.server.pid and word in command]


def kill(site, pid):
    assert os.getpgid(pid) == site.server.pid
    os.kill(pid, signal.SIGKILL)


def kill_whole(site):
    site.kill()
    wait_for(lambda: not processes_of(site))


def kill_service(server):
    """PostgreSQL or Redis, with its children, so that none of them can tidy up."""
    main = server.process
    main.send_signal(signal.SIGSTOP)
    children = {pid for pid, parent, _group, _command in living() if parent == main.pid}
    for pid in children:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    main.kill()
    main.wait()
    wait_for(lambda: not children & {row[0] for row in living()})


@contextmanager
def unwritable_database(site):
    """PostgreSQL turns read-only, as a standby is. The embedded database meets a disk that takes no more."""
    if site.database:
        site.administer(f"ALTER DATABASE {site.database} SET default_transaction_read_only = on")
        site.administer(
            f"SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '{site.database}'"
        )
        yield
        site.administer(f"ALTER DATABASE {site.database} RESET default_transaction_read_only")
        return
    # The limit is on any file's length. The write-ahead log is past it, and the server's log well short.
    limit = 40_000
    web = {pid: resource.prlimit(pid, resource.RLIMIT_FSIZE) for pid in processes_of(site, "gunicorn")}
    for pid, (_soft, hard) in web.items():
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (limit, hard))
    yield
    for pid, usual in web.items():
        resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)

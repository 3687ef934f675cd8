"""The private folder that holds the embedded database, the task queue and the generated secret key."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

DEMO = "pingjiao-demo"


def default_folder(name: str = "pingjiao") -> Path:
    return platformdirs.user_data_path(name)


def data_folder() -> Path:
    folder = Path(os.environ.get("PINGJIAO_DATA_DIR") or default_folder()).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def private_file(path: Path) -> Path:
    """Make sure that the file exists, readable by its owner alone even in a shared folder."""
    if not path.exists():
        path.touch(mode=0o600)
    return path


@contextmanager
def exclusive(folder: Path, purpose: str) -> Iterator[None]:
    """Keep two processes that start together from both setting the folder up."""
    with private_file(folder / f"{purpose}.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def secret_key(folder: Path) -> str:
    with exclusive(folder, "secret-key"):
        path = private_file(folder / "secret-key")
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()

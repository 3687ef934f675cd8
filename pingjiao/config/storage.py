"""Where files are: those that ship, and the private folder of the embedded database, task queue and secret key."""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

DEMO = "pingjiao-demo"
PACKAGE_DIR = Path(__file__).resolve().parents[1]
# A wheel carries the templates inside this package; a checkout keeps them beside it.
RESOURCE_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent


def default_folder(name: str = "pingjiao") -> Path:
    return platformdirs.user_data_path(name)


def data_folder(name: str | None) -> Path:
    folder = Path(name or default_folder()).expanduser().resolve()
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

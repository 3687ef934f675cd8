"""A backup's file: a zip of a manifest and one member per table, each line of which is a JSON array of rows.

Format 2 adds one encrypted member, for the rows that nobody may read without the secret key. It is one message,
whose length says next to nothing about what it holds.
"""

import base64
import json
import os
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from django.utils.translation import gettext as _

from common.commands import refusing_unreadable, refusing_unwritable
from common.errors import Refusal

FORMAT = 2
MANIFEST = "pingjiao-backup.json"
ENCRYPTED = "open-boxes.encrypted"
# What zipfile, zlib and json raise, depending on which byte is wrong.
DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError)

Batch = Sequence[Sequence[object]]  # Rows, each in the order of its table's columns.
BatchesByTable = dict[str, list[Batch]]


@dataclass
class Manifest:
    release: str
    made_at: str
    migrations: list[list[str]]
    columns: dict[str, list[str]] = field(default_factory=dict)  # By table.
    rows: int = 0  # Less the encrypted ones, whose number is secret too.
    needs_key: bool = False
    format: int = FORMAT


class Archive:
    def __init__(self, file: ZipFile, manifest: Manifest) -> None:
        self._file, self.manifest = file, manifest

    def write(self, table: str, columns: list[str], batches: Iterable[Batch]) -> None:
        self.manifest.columns[table] = columns
        with self._file.open(_member(table), "w", force_zip64=True) as member:
            for batch in batches:
                member.write(_encoded(batch) + b"\n")
                self.manifest.rows += len(batch)

    def read(self, table: str) -> Iterator[Batch]:
        with self._file.open(_member(table)) as member:
            yield from map(json.loads, member)

    def write_encrypted(self, rows: BatchesByTable, key: str) -> None:
        self.manifest.needs_key = True
        message = encrypt(_encoded(rows), key, self.manifest.made_at)
        self._file.writestr(ENCRYPTED, message, ZIP_STORED)

    def read_encrypted(self, key: str) -> BatchesByTable | None:
        """The encrypted rows, or None if the key does not open them."""
        if not self.manifest.needs_key:
            return {}
        message = decrypt(self._file.read(ENCRYPTED), key, self.manifest.made_at)
        return None if message is None else json.loads(message)


@contextmanager
def creating(path: Path, manifest: Manifest) -> Iterator[Archive]:
    """A new archive, which takes its name only once it is whole and on the disk."""
    with refusing_unwritable(path):
        _check_replaceable(path)
        with _private_until_whole(path) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
            yield Archive(zipped, manifest)
            zipped.writestr(MANIFEST, json.dumps(asdict(manifest)))


@contextmanager
def opened(path: Path) -> Iterator[Archive]:
    """An archive to read, once every byte has passed its checksum."""
    with refusing_unreadable(path):
        file = path.open("rb")
    with file:
        try:
            zipped = ZipFile(file)
            manifest = _verified(zipped)
        except DAMAGE as error:
            message = _("%(file)s is damaged, cut short, or not a Pingjiao backup. Nothing was changed.")
            raise Refusal(message % {"file": path}) from error
        yield Archive(zipped, manifest)


def too_new(release: str) -> Refusal:
    message = _("This backup is from a later release of Pingjiao (%(release)s). Upgrade, then restore it.")
    return Refusal(message % {"release": release})


def _verified(zipped: ZipFile) -> Manifest:
    values = json.loads(zipped.read(MANIFEST))
    if values["format"] > FORMAT:
        raise too_new(values["release"])
    manifest = Manifest(**values)
    members = {MANIFEST, *map(_member, manifest.columns), *([ENCRYPTED] if manifest.needs_key else [])}
    if set(zipped.namelist()) != members or zipped.testzip():
        raise BadZipFile
    return manifest


def _check_replaceable(path: Path) -> None:
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    try:
        with ZipFile(path) as zipped:
            zipped.getinfo(MANIFEST)
    except DAMAGE as error:
        message = _("%(file)s exists and is not a Pingjiao backup. Choose another name.")
        raise Refusal(message % {"file": path}) from error


@contextmanager
def _private_until_whole(path: Path) -> Iterator[BinaryIO]:
    descriptor, partial = tempfile.mkstemp(dir=path.parent, prefix=".pingjiao-", suffix=".partial")
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(file)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


def _member(table: str) -> str:
    return f"tables/{table}.jsonl"


def _encoded(rows: Batch | BatchesByTable) -> bytes:
    return json.dumps(rows, default=_as_text, separators=(",", ":")).encode()


def _as_text(value: object) -> str:
    """A value in the form that the field's `to_python` reads."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


SALT_BYTES = 32
# Each message has a salt, and so a key, of its own.
NONCE = bytes(12)
# Or growth from one night to the next would give a comment's length, by which it is found after the seal.
LEAST_BYTES = 2**18


def encrypt(message: bytes, secret: str, context: str) -> bytes:
    """The message, padded to a power of two. Only the same `secret` and `context` open it."""
    packed, salt = zlib.compress(message, 1), os.urandom(SALT_BYTES)
    padded = packed.ljust(max(LEAST_BYTES, 1 << len(packed).bit_length()), b"\0")
    return salt + _cipher(secret, salt).encrypt(NONCE, padded, context.encode())


def decrypt(encrypted: bytes, secret: str, context: str) -> bytes | None:
    """The message, or None if the secret is another or anything was changed."""
    salt, body = encrypted[:SALT_BYTES], encrypted[SALT_BYTES:]
    try:
        padded = _cipher(secret, salt).decrypt(NONCE, body, context.encode())
    except InvalidTag:
        return None
    return zlib.decompressobj().decompress(padded)  # Stops where the padding starts.


def _cipher(secret: str, salt: bytes) -> AESGCM:
    return AESGCM(HKDF(SHA256(), 32, salt, b"pingjiao backup").derive(secret.encode()))

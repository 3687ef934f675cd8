"""Encrypting a backup's open boxes, as one message whose length says next to nothing about what it holds."""

import os
import zlib

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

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

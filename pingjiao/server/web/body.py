"""A request's body, held in memory between the client and the application."""

import io
from collections import deque
from typing import Any

PIECE_BYTES = 1024**2  # Large enough that the allocator hands a freed one back to the system.


class Body(io.RawIOBase):
    """Gives up its memory as it is read, so that an upload is not held twice."""

    def __init__(self) -> None:
        self.size = 0
        self._pieces = deque[bytearray]()

    def append(self, data: bytes) -> None:
        if not self._pieces or len(self._pieces[-1]) >= PIECE_BYTES:
            self._pieces.append(bytearray())
        self._pieces[-1] += data
        self.size += len(data)

    def readable(self) -> bool:
        return True

    def readinto(self, target: Any) -> int:
        if not self._pieces:
            return 0
        first = self._pieces[0]
        size = min(len(target), len(first))
        target[:size] = first[:size]
        del first[:size]
        if not first:
            self._pieces.popleft()
        self.size -= size
        return size

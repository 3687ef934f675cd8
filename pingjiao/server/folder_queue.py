"""The embedded task queue: a kombu transport that keeps each message in a file.

kombu's own shows a file to the worker before it is written, and the worker dies of one that it cannot read.
"""

import logging
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport import virtual
from kombu.utils import json

logger = logging.getLogger(__name__)


class Channel(virtual.Channel):
    def _put(self, queue: str, message: dict[str, Any], **options: Any) -> None:
        draft = settings.QUEUE_DIR / f"{time.time_ns()}_{uuid.uuid4()}.draft"
        try:
            draft.write_text(json.dumps(message))
            draft.rename(draft.with_suffix(f".{queue}.msg"))
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        for path in self._files(queue):
            try:
                content = path.read_bytes()
                path.unlink()
                message = json.loads(content)
                self.Message(message, channel=self)
            except FileNotFoundError:
                pass  # Another worker took it.
            except (KeyError, TypeError, ValueError):
                # As after a power cut. Nothing is lost: the sweep sends a job again.
                logger.warning("Dropped a damaged message from the task queue")
            else:
                return message
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._files(queue))

    def _purge(self, queue: str) -> int:
        for path in (files := self._files(queue)):
            path.unlink(missing_ok=True)
        return len(files)

    def _files(self, queue: str) -> list[Path]:
        return sorted(settings.QUEUE_DIR.glob(f"*.{queue}.msg"))


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "folder"
    polling_interval = 0.25

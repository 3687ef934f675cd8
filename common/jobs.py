"""Background jobs that survive a killed worker and a broker that is down.

No broker hands a running task back promptly after kill -9. So a worker claims the job's row with a new
attempt number and keeps a heartbeat on it, a sweep re-sends jobs that have gone quiet, and a result is
stored only together with `done`, and only if its attempt is still the current one.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from celery import current_app
from django import db
from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from common.errors import Refusal
from common.models import Job

HEARTBEAT_SECONDS = settings.SWEEP_SECONDS / 6
REPORT_SECONDS = 0.25
QUIET_LIMIT = timedelta(seconds=2 * settings.SWEEP_SECONDS)
MAX_ATTEMPTS = 3

logger = logging.getLogger(__name__)


class Superseded(Exception):
    """The job was cancelled or handed to another worker, so this attempt must stop."""


class Attempt:
    """One worker's hold on a job."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.arguments: dict[str, Any] = job.arguments
        self._reported_at = 0.0

    def report(self, progress: float, **detail: Any) -> None:
        """Show progress, from 0 to 1. Cheap enough to call in a tight loop."""
        if time.monotonic() - self._reported_at >= REPORT_SECONDS:
            self._reported_at = time.monotonic()
            self.update(progress=progress, detail=detail)

    def update(self, **fields: Any) -> None:
        if not _held(self.job).update(heard_at=timezone.now(), **fields):
            raise Superseded


# A handler does the slow work and returns a function that stores its outcome and gives the job's result.
Store = Callable[[], dict[str, Any]]
Handler = Callable[[Attempt], Store]
_handlers: dict[str, Handler] = {}


def handles(kind: str) -> Callable[[Handler], Handler]:
    """Register a handler. Do it in an app's `tasks.py`, which workers import."""

    def register(handler: Handler) -> Handler:
        _handlers[kind] = handler
        return handler

    return register


def enqueue(kind: str, **arguments: Any) -> Job:
    job = Job.objects.create(kind=kind, arguments=arguments, language=translation.get_language())
    transaction.on_commit(lambda: _send(job.pk))
    return job


def run(job_id: int) -> None:
    """Carry out a queued job. A message for a job that is taken or finished does nothing."""
    job = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).first()
    if job is None or not _held(job).update(
        state=Job.State.RUNNING, attempt=F("attempt") + 1, heard_at=timezone.now()
    ):
        return
    job.state, job.attempt = Job.State.RUNNING, job.attempt + 1
    with translation.override(job.language), suppress(Refusal):
        _carry_out(job, lambda attempt: _handlers[job.kind](attempt))


def run_here(kind: str, handler: Handler, **arguments: Any) -> dict[str, Any]:
    """Carry out a job at once, and give its result. Only if this process dies does a worker take it over."""
    language = translation.get_language()
    job = Job.objects.create(
        kind=kind, arguments=arguments, language=language, state=Job.State.RUNNING, attempt=1
    )
    return _carry_out(job, handler)


def unfinished() -> QuerySet[Job]:
    return Job.objects.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING])


def cancel(job: Job) -> bool:
    """Stop a job, unless it has finished. Its worker stops at its next report, and stores nothing."""
    return bool(unfinished().filter(pk=job.pk).update(state=Job.State.CANCELLED, heard_at=timezone.now()))


def sweep() -> None:
    """Send again every job whose worker or message seems lost."""
    now = timezone.now()
    for job in unfinished().filter(heard_at__lt=now - QUIET_LIMIT):
        still_quiet = _held(job).filter(heard_at=job.heard_at)
        if job.attempt >= MAX_ATTEMPTS:
            with translation.override(job.language):
                error = _("The worker stopped each time it tried this job.")
            still_quiet.update(state=Job.State.FAILED, error=error)
        elif still_quiet.update(state=Job.State.QUEUED, progress=0, heard_at=now):
            _send(job.pk)


def _carry_out(job: Job, handler: Handler) -> dict[str, Any]:
    """The result. A failure is noted on the job, and raised as a refusal."""
    attempt = Attempt(job)
    try:
        with _heartbeat(job):
            store = handler(attempt)
        with transaction.atomic():
            attempt.update(progress=1)
            result = store()
            attempt.update(state=Job.State.DONE, result=result)
        return result
    except Superseded:
        logger.warning("Job %s was cancelled, or taken over by another worker", job.pk)
        failure = Refusal(_("A worker has taken this over. Look again in a minute."))
    except Refusal as refusal:
        failure = refusal
    except db.Error:
        raise  # The job goes quiet, and the sweep tries it again.
    except Exception:
        logger.exception("Job %s failed", job.pk)
        failure = Refusal(_("An unexpected error stopped this job. The server's log has the details."))
    _held(job).update(state=Job.State.FAILED, error=str(failure))
    raise failure


def _held(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=job.state, attempt=job.attempt)


def _send(job_id: int) -> None:
    try:
        current_app.send_task("common.tasks.run_job", args=[job_id], ignore_result=True)
    except Exception as error:
        logger.warning("Job %s waits for the broker: %s", job_id, error)


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(HEARTBEAT_SECONDS):
            try:
                _held(job).update(heard_at=timezone.now())
            except db.Error as error:
                logger.warning("Job %s missed a heartbeat: %s", job.pk, error)
            finally:
                connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()

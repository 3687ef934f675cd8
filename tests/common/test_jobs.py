from datetime import timedelta

import pytest
from django.utils import timezone

from common import jobs
from common.errors import Refusal
from common.models import AuditEntry, Job

pytestmark = pytest.mark.django_db


@pytest.fixture
def job_that(monkeypatch):
    """Queues a job that calls `work` and then stores one audit entry."""

    def enqueue(work=lambda attempt: None):
        def handler(attempt):
            work(attempt)
            return lambda: {"entry": AuditEntry.objects.create(action="Stored").pk}

        monkeypatch.setitem(jobs._handlers, "test", handler)
        return jobs.enqueue("test")

    return enqueue


def go_quiet():
    Job.objects.update(heard_at=timezone.now() - jobs.QUIET_LIMIT - timedelta(seconds=1))


def test_a_message_delivered_twice_does_the_work_once(job_that):
    job = job_that()
    jobs.run(job.pk)
    jobs.run(job.pk)
    job.refresh_from_db()
    assert (job.state, job.progress, job.result) == ("done", 1, {"entry": AuditEntry.objects.get().pk})


def test_a_worker_that_was_given_up_for_dead_stores_nothing(job_that):
    def stall_on_first_attempt(attempt):
        if attempt.job.attempt == 1:
            go_quiet()
            jobs.sweep()
            jobs.run(attempt.job.pk)

    job = job_that(stall_on_first_attempt)
    jobs.run(job.pk)
    job.refresh_from_db()
    assert (job.state, job.attempt, AuditEntry.objects.count()) == ("done", 2, 1)


def test_a_refusal_fails_the_job_with_its_reason(job_that):
    def refuse(attempt):
        raise Refusal("Too few rows.")

    jobs.run(job_that(refuse).pk)
    assert Job.objects.values_list("state", "error").get() == ("failed", "Too few rows.")


def test_a_crash_fails_the_job_without_showing_its_internals(job_that):
    jobs.run(job_that(lambda attempt: 1 / 0).pk)
    job = Job.objects.get()
    assert job.state == "failed"
    assert "division" not in job.error


def test_a_job_outlives_a_broker_that_is_down(job_that, monkeypatch, django_capture_on_commit_callbacks):
    sent = []

    def broker_down(*args, **kwargs):
        raise ConnectionError

    monkeypatch.setattr(jobs.current_app, "send_task", broker_down)
    with django_capture_on_commit_callbacks(execute=True):
        job = job_that()
    monkeypatch.setattr(jobs.current_app, "send_task", lambda name, args, **options: sent.extend(args))
    jobs.sweep()
    assert sent == []
    go_quiet()
    jobs.sweep()
    assert sent == [job.pk]


def test_a_job_that_keeps_killing_its_worker_is_given_up(job_that):
    job_that()
    Job.objects.update(state="running", attempt=jobs.MAX_ATTEMPTS)
    go_quiet()
    jobs.sweep()
    assert Job.objects.get().state == "failed"


def test_a_job_that_is_cancelled_before_or_while_it_runs_stores_nothing(job_that):
    waiting = job_that()
    assert jobs.cancel(waiting)
    jobs.run(waiting.pk)
    jobs.run(job_that(lambda attempt: jobs.cancel(attempt.job)).pk)
    go_quiet()
    jobs.sweep()
    assert set(Job.objects.values_list("state", flat=True)) == {"cancelled"}
    assert not AuditEntry.objects.exists()


def test_a_finished_job_cannot_be_cancelled(job_that):
    job = job_that()
    jobs.run(job.pk)
    assert not jobs.cancel(job)
    assert Job.objects.get().state == "done"

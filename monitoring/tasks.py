from celery import shared_task

from monitoring.follow_up import sweep
from monitoring.results import digests, responses
from monitoring.surveys import outside_voices


@shared_task
def sweep_dashboards() -> None:
    responses.sweep()
    digests.sweep()
    outside_voices.sweep()


@shared_task
def sweep_follow_up() -> None:
    sweep.run()

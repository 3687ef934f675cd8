from celery import shared_task

from monitoring.follow_up import sweep
from monitoring.results import digests, responses


@shared_task
def sweep_dashboards() -> None:
    responses.sweep()
    digests.sweep()


@shared_task
def sweep_follow_up() -> None:
    sweep.run()

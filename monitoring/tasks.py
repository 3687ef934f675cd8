from celery import shared_task

from monitoring.follow_up import sweep


@shared_task
def sweep_follow_up() -> None:
    sweep.run()

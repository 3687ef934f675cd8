from celery import shared_task

from monitoring.alerts import sweep


@shared_task
def sweep_follow_up() -> None:
    sweep.run()

from celery import shared_task

from evaluation import boxes


@shared_task
def sweep_rounds() -> None:
    boxes.seal_overdue()

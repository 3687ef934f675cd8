from celery import shared_task

from evaluation import boxes, rounds


@shared_task
def sweep_rounds() -> None:
    boxes.seal_overdue()
    rounds.cover_new_topics()

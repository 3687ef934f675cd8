from celery import shared_task

from common import jobs
from nnmodel import predictions, training_jobs

jobs.handles(training_jobs.KIND)(training_jobs.run)


@shared_task
def sweep_predictions() -> None:
    predictions.sweep()

from celery import shared_task

from common import jobs
from nnmodel import activation, candidates, predictions, studies, training_jobs

jobs.handles(training_jobs.KIND)(training_jobs.run)
jobs.handles(training_jobs.CHECK_KIND)(training_jobs.run_check)
jobs.handles(studies.KIND)(studies.run)
jobs.handles(activation.REFRESH_KIND)(activation.run_refresh)


@shared_task
def sweep_predictions() -> None:
    training_jobs.delete_spent_uploads()
    predictions.sweep()
    candidates.sweep()

"""The models' jobs, and the scheduler's sweep."""

from celery import shared_task

from common import jobs
from nnmodel.predictions import stored_predictions
from nnmodel.registry import promotion
from nnmodel.training import studies, training_jobs

jobs.handles(training_jobs.KIND)(training_jobs.run)
jobs.handles(training_jobs.CHECK_KIND)(training_jobs.run_check)
jobs.handles(studies.KIND)(studies.run)
jobs.handles(promotion.REFRESH_KIND)(promotion.run_refresh)


@shared_task
def sweep_predictions() -> None:
    training_jobs.delete_spent_uploads()
    stored_predictions.sweep()
    training_jobs.order_candidates()

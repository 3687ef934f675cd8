"""The worker's side of imports: large files, and clearing old uploads away."""

from celery import shared_task

from common import jobs
from imports.uploads import pending

jobs.handles(pending.JOB_KIND)(pending.run)


@shared_task
def clear_old_uploads() -> None:
    pending.clear_old()

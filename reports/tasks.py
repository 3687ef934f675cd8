"""The scheduler's sweep that stores what dashboards and reports read."""

from celery import shared_task

from reports.dashboards import aggregates, responses
from reports.surveys import programmes


@shared_task
def sweep_dashboards() -> None:
    responses.sweep()
    aggregates.sweep()
    programmes.sweep()

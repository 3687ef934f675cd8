"""What the scheduler does for alerts and plans."""

from celery import shared_task

from monitoring import announcements
from monitoring.alerts import sweep
from monitoring.plans import follow_up_visits


@shared_task
def sweep_follow_up() -> None:
    sweep.refresh_alerts()
    follow_up_visits.close_finished_rounds()
    announcements.run()

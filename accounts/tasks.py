from celery import shared_task

from accounts import notices


@shared_task
def send_emails() -> None:
    notices.send_emails()

from celery import shared_task

from accounts import notices, recovery, sessions


@shared_task
def send_emails() -> None:
    notices.send_emails()


@shared_task
def send_reset_links() -> None:
    recovery.send_links()


@shared_task
def forget_sign_in_times() -> None:
    sessions.forget_old()
    recovery.forget_old_requests()

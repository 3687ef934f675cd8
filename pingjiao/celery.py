"""The Celery app. Workers start with `celery --app pingjiao.celery worker`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "pingjiao.settings")
app = Celery("pingjiao")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# Without this, a web server's threads would each send tasks to Celery's built-in default broker.
app.set_default()

"""Workers and the scheduler say through the database that they are alive, even while they are busy."""

import logging
import socket
import threading
import time
from datetime import timedelta

from celery.signals import beat_init, worker_ready
from django import db
from django.db.models import QuerySet
from django.utils import timezone

from common import jobs
from pingjiao.models import Heartbeat

KEPT_FOR = timedelta(days=1)

logger = logging.getLogger(__name__)


@worker_ready.connect
@beat_init.connect
def start(signal: object, **details: object) -> None:
    role = Heartbeat.Role.WORKER if signal is worker_ready else Heartbeat.Role.SCHEDULER
    heartbeat = Heartbeat(role=role, host=socket.gethostname())
    threading.Thread(target=_beat, args=[heartbeat], daemon=True).start()


def alive(role: str) -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(role=role, heard_at__gt=timezone.now() - jobs.QUIET_LIMIT)


def is_alive_here(role: str) -> bool:
    return alive(role).filter(host=socket.gethostname()).exists()


def _beat(heartbeat: Heartbeat) -> None:
    while True:
        try:
            heartbeat.heard_at = timezone.now()
            if heartbeat.pk is None:
                Heartbeat.objects.filter(heard_at__lt=heartbeat.heard_at - KEPT_FOR).delete()
            heartbeat.save()
        except db.Error as error:
            logger.warning("The %s cannot record its heartbeat: %s", heartbeat.role, error)
        finally:
            db.connection.close()
        time.sleep(jobs.QUIET_LIMIT.total_seconds() / 4)

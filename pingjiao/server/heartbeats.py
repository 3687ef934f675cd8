"""Workers and the scheduler say through the database that they are alive, even while they are busy."""

import logging
import socket
import threading
import time
from datetime import timedelta

from django import db
from django.db.models import QuerySet
from django.utils import timezone

from common import jobs
from pingjiao.models import Pulse

KEPT_FOR = timedelta(days=1)

logger = logging.getLogger(__name__)


def start(role: Pulse.Role) -> None:
    threading.Thread(target=_beat, args=[Pulse(role=role, host=socket.gethostname())], daemon=True).start()


def alive(role: str) -> QuerySet[Pulse]:
    return Pulse.objects.filter(role=role, heard_at__gt=timezone.now() - jobs.QUIET_LIMIT)


def is_alive_here(role: str) -> bool:
    return alive(role).filter(host=socket.gethostname()).exists()


def _beat(pulse: Pulse) -> None:
    while True:
        try:
            pulse.heard_at = timezone.now()
            if pulse.pk is None:
                Pulse.objects.filter(heard_at__lt=pulse.heard_at - KEPT_FOR).delete()
            pulse.save()
        except db.Error as error:
            logger.warning("The %s cannot record its pulse: %s", pulse.role, error)
        finally:
            db.connection.close()
        time.sleep(jobs.QUIET_LIMIT.total_seconds() / 4)

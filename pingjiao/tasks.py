from typing import Any

from celery.signals import beat_init, worker_ready

from pingjiao.models import Pulse
from pingjiao.server import heartbeats


@worker_ready.connect
def start_workers_pulse(**signal: Any) -> None:
    heartbeats.start(Pulse.Role.WORKER)


@beat_init.connect
def start_schedulers_pulse(**signal: Any) -> None:
    heartbeats.start(Pulse.Role.SCHEDULER)

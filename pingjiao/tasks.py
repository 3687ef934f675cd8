from typing import Any

from celery.signals import beat_init, worker_ready

from pingjiao import pulses
from pingjiao.models import Pulse


@worker_ready.connect
def start_workers_pulse(**signal: Any) -> None:
    pulses.start(Pulse.Role.WORKER)


@beat_init.connect
def start_schedulers_pulse(**signal: Any) -> None:
    pulses.start(Pulse.Role.SCHEDULER)

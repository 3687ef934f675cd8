"""What every process does as it starts."""

import gc
from importlib import import_module

from django.apps import AppConfig
from django.db.backends.signals import connection_created

from pingjiao import database
from pingjiao.server import processes


class PingjiaoConfig(AppConfig):
    name = "pingjiao"

    def ready(self) -> None:
        import_module("pingjiao.celery")
        connection_created.connect(database.tune_connection)
        processes.stop_with_parent()
        # At the default of 700, scoring spends a fifth of its time searching for cycles.
        gc.set_threshold(50_000)

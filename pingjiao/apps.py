import gc
from importlib import import_module

from django.apps import AppConfig
from django.db.backends.signals import connection_created

from pingjiao import database
from pingjiao.server import lifeline


class PingjiaoConfig(AppConfig):
    name = "pingjiao"

    def ready(self) -> None:
        import_module("pingjiao.celery")
        connection_created.connect(database.tune_connection)
        lifeline.hold()
        # At the default of 700, scoring and importing spend a quarter of their time searching for cycles.
        gc.set_threshold(50_000)

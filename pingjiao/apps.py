import gc
from importlib import import_module

from django.apps import AppConfig


class PingjiaoConfig(AppConfig):
    name = "pingjiao"

    def ready(self) -> None:
        import_module("pingjiao.celery")
        # At the default of 700, scoring and importing spend a quarter of their time searching for cycles.
        gc.set_threshold(50_000)

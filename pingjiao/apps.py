from importlib import import_module

from django.apps import AppConfig


class PingjiaoConfig(AppConfig):
    name = "pingjiao"

    def ready(self) -> None:
        import_module("pingjiao.celery")

"""Installs the shipped questionnaires after each migration."""

from importlib import import_module
from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models.signals import post_migrate


class EvaluationConfig(AppConfig):
    name = "evaluation"

    def ready(self) -> None:
        post_migrate.connect(_install_questionnaires, sender=self)


def _install_questionnaires(**kwargs: Any) -> None:
    executor = MigrationExecutor(connection)
    # After a partial `migrate` the tables do not match the models.
    if not executor.migration_plan(executor.loader.graph.leaf_nodes("evaluation")):
        import_module("evaluation.questionnaires.versions").install_shipped()

"""Keeping the database's tables up to date, and its connections alive."""

import select
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils.translation import gettext as _

from common.errors import Refusal
from pingjiao import storage


def migrate() -> None:
    with storage.exclusive(settings.DATA_DIR, "migrate"):
        if needs_migrating():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def needs_migrating() -> bool:
    executor = MigrationExecutor(connection)
    refuse_if_newer(executor.loader)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def refuse_if_newer(loader: MigrationLoader) -> None:
    unknown = loader.applied_migrations.keys() - loader.disk_migrations.keys()
    if any(app in loader.migrated_apps for app, _name in unknown):
        raise Refusal(_("This database was upgraded by a later release of Pingjiao. Install that release."))


def tune_connection(**signal: Any) -> None:
    """At university size, PostgreSQL takes longer to compile a page's query than to run it."""
    if (opened := signal["connection"]).vendor == "postgresql":
        with opened.cursor() as cursor:
            cursor.execute("SET jit = off")


def drop_dead_connection(**signal: Any) -> None:
    """PostgreSQL says nothing to an idle connection but goodbye, so this finds a dead one without a query."""
    if connection.vendor == "postgresql" and connection.connection and not connection.connection.closed:
        socket = select.poll()
        socket.register(connection.connection, select.POLLIN)
        if socket.poll(0):
            connection.close()

"""Whether a ballot could be saved now, for load balancers and the status page."""

import shutil
import sqlite3
from contextlib import closing

from django import db
from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse

from accounts.guards import public
from common.models import Job

TRIAL_BYTES = 256 * 1024  # More than a ballot writes.


def can_take_ballots() -> bool:
    """Ballots need the database and nothing else. Only writing shows that there is room, and nothing is kept."""
    try:
        return _embedded_takes_writes() if settings.IS_EMBEDDED else _postgresql_takes_writes()
    except db.Error:
        db.connection.close()
    except sqlite3.Error:
        pass  # The usual connection still reads, and on a full disk a new one might not.
    return False


def _embedded_takes_writes() -> bool:
    Job.objects.filter(pk=0).exists()
    with closing(sqlite3.connect(db.connection.settings_dict["NAME"], timeout=0.1)) as trial:
        try:
            # With no cache the pages go to the disk at once. Closing undoes them.
            trial.executescript(
                f"PRAGMA cache_size=0; BEGIN IMMEDIATE; CREATE TABLE trial AS SELECT zeroblob({TRIAL_BYTES})"
            )
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):  # Such as behind an import.
                return shutil.disk_usage(settings.DATA_DIR).free > TRIAL_BYTES
            raise
    return True


@transaction.atomic
def _postgresql_takes_writes() -> bool:
    Job.objects.filter(pk=0).update(progress=0)  # A standby, or a read-only database, refuses even this.
    with db.connection.cursor() as cursor:
        # With so little memory the row goes to a temporary file, on the database's disk.
        cursor.execute(
            "SET LOCAL work_mem = '64kB'; SELECT count(*) FROM unnest(ARRAY[repeat('x', %s)])", [TRIAL_BYTES]
        )
    return True


@public
def healthz(request: HttpRequest) -> HttpResponse:
    if can_take_ballots():
        return HttpResponse("ok\n", content_type="text/plain")
    return HttpResponse("database unavailable\n", content_type="text/plain", status=503)

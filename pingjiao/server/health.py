"""Whether a ballot could be saved now, for load balancers and the status page."""

import shutil
import sqlite3
from contextlib import closing

from django import db
from django.conf import settings
from django.db import transaction

from common.models import Job

PROBE_BYTES = 256 * 1024  # More than a ballot writes.


def can_take_ballots() -> bool:
    """Try a write, and keep nothing. Ballots need only the database, and only writing shows that it has room."""
    try:
        return _embedded_takes_writes() if settings.IS_EMBEDDED else _postgresql_takes_writes()
    except db.Error:
        db.connection.close()
    except sqlite3.Error:
        pass  # The usual connection still reads, and on a full disk a new one might not.
    return False


def _embedded_takes_writes() -> bool:
    Job.objects.filter(pk=0).exists()
    with closing(sqlite3.connect(db.connection.settings_dict["NAME"], timeout=0.1)) as probe:
        try:
            # With no cache the pages go to the disk at once. Closing undoes them.
            probe.executescript(
                f"PRAGMA cache_size=0; BEGIN IMMEDIATE; CREATE TABLE probe AS SELECT zeroblob({PROBE_BYTES})"
            )
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith("SQLITE_BUSY"):  # Such as behind an import.
                return shutil.disk_usage(settings.DATA_DIR).free > PROBE_BYTES
            raise
    return True


@transaction.atomic
def _postgresql_takes_writes() -> bool:
    Job.objects.filter(pk=0).update(progress=0)  # A standby, or a read-only database, refuses even this.
    with db.connection.cursor() as cursor:
        # With so little memory the row goes to a temporary file, on the database's disk.
        cursor.execute(
            "SET LOCAL work_mem = '64kB'; SELECT count(*) FROM unnest(ARRAY[repeat('x', %s)])", [PROBE_BYTES]
        )
    return True

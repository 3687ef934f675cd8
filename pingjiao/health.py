from django import db
from django.conf import settings
from django.http import HttpRequest, HttpResponse

from accounts.guards import public
from common.models import Job


def can_take_ballots() -> bool:
    """Ballots need the database and nothing else."""
    nothing = Job.objects.filter(pk=0)
    try:
        if settings.IS_EMBEDDED:
            nothing.exists()  # A write would wait behind an import.
        else:
            nothing.update(progress=0)  # A standby, or a read-only database, refuses even this.
    except db.Error:
        db.connection.close()
        return False
    return True


@public
def healthz(request: HttpRequest) -> HttpResponse:
    if can_take_ballots():
        return HttpResponse("ok\n", content_type="text/plain")
    return HttpResponse("database unavailable\n", content_type="text/plain", status=503)

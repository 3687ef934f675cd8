from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse

from accounts.guards import public
from evaluation.models import Box


@public
def healthz(request: HttpRequest) -> HttpResponse:
    """Ballots need the database and nothing else."""
    try:
        Box.objects.exists()
    except DatabaseError:
        return HttpResponse("database unavailable\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")

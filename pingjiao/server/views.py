"""The health check, the status page, and the page for a request that failed."""

import sys

from django import db
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow, public
from pingjiao.server import logs, status

OUTAGES = (db.OperationalError, db.InterfaceError, db.InternalError)


@public
def healthz(request: HttpRequest) -> HttpResponse:
    text, code = ("ok\n", 200) if status.can_take_ballots() else ("database unavailable\n", 503)
    return HttpResponse(text, content_type="text/plain", status=code)


@allow(Can.SEE_STATUS)
def status_page(request: SignedInRequest) -> HttpResponse:
    return render(
        request, "pingjiao/server/status.html", {"parts": status.parts(), "release": settings.VERSION}
    )


def server_error(request: HttpRequest) -> HttpResponse:
    """The page for a crash or an outage. It uses neither the database nor the session."""
    if isinstance(sys.exception(), OUTAGES):
        db.connection.close()  # The next one may reach a server that takes writes.
        code, cause = 503, _("The database is not available just now.")
    else:
        code, cause = 500, _("The server met an error that it did not expect.")
    form = request.headers.get("Referer", "") if request.method == "POST" else ""
    is_ours = url_has_allowed_host_and_scheme(form, {request.headers.get("Host", "")})
    context = {
        "cause": cause,
        "was_sending": request.method == "POST",
        "again": form if is_ours else request.get_full_path(),
        "request_id": logs.request_id.get(),
    }
    return HttpResponse(render_to_string("500.html", context), status=code)

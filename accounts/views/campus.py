"""The way to the campus's sign-in service, and back from it."""

from django.conf import settings
from django.contrib.auth import login
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from accounts import campus_sign_in, sessions
from accounts.campus_sign_in import Attempt, NoAccount
from accounts.guards import public
from common.errors import Refusal

COOKIE = "campus-sign-in"
ATTEMPT_SECONDS = 30 * 60
CAME_FROM_CAMPUS = "campus"  # A key in the session.


@public
def begin(request: HttpRequest) -> HttpResponse:
    _require_provider()
    wanted = request.GET.get("next", "")
    next_url = wanted if url_has_allowed_host_and_scheme(wanted, allowed_hosts=None) else "/"
    try:
        attempt, address = campus_sign_in.begin(next_url)
    except Refusal as refusal:
        return _refused(request, refusal, next_url)
    response = HttpResponseRedirect(address)
    response.set_cookie(
        COOKIE,
        signing.dumps(attempt, salt=COOKIE),
        max_age=ATTEMPT_SECONDS,
        path=reverse("campus-sign-in"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",  # The browser comes back from another site.
    )
    return response


@public
def finish(request: HttpRequest) -> HttpResponse:
    _require_provider()
    attempt = _attempt(request)
    next_url = attempt.next if attempt else "/"
    try:
        person = campus_sign_in.finish(attempt, request.GET)
    except Refusal as refusal:
        return _refused(request, refusal, next_url)
    login(request, person, backend=sessions.BACKEND)
    request.session[CAME_FROM_CAMPUS] = True
    response = HttpResponseRedirect(next_url)
    response.delete_cookie(COOKIE, path=reverse("campus-sign-in"))
    return response


def _require_provider() -> None:
    if not settings.CAMPUS_PROVIDER:
        raise Http404


def _attempt(request: HttpRequest) -> Attempt | None:
    try:
        return Attempt(*signing.loads(request.COOKIES.get(COOKIE, ""), salt=COOKIE, max_age=ATTEMPT_SECONDS))
    except signing.BadSignature:
        return None


def _refused(request: HttpRequest, refusal: Refusal, next_url: str) -> HttpResponse:
    # Trying again would bring the same person back, unless they leave their campus session first.
    sign_out_url = isinstance(refusal, NoAccount) and campus_sign_in.sign_out_url()
    context = {"refusal": refusal, "next": next_url, "sign_out_url": sign_out_url}
    return render(request, "accounts/campus_refused.html", context, status=403)

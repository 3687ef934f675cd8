"""The way to the campus's sign-in service, and back from it."""

from django.conf import settings
from django.contrib.auth import login, logout
from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from accounts import sessions
from accounts.guards import public
from accounts.sign_in.campus import identity
from accounts.sign_in.campus.identity import NoAccount, PendingSignIn
from common.errors import Refusal

COOKIE = "campus-sign-in-"  # With an attempt's state after it, so that each tab has its own.
ATTEMPT_SECONDS = 30 * 60
EARLIER_ATTEMPTS_KEPT = 4
# Keys in the session.
CAME_FROM_CAMPUS = "campus"
CAMPUS_TOKEN = "campus-token"


@public
def begin(request: HttpRequest) -> HttpResponse:
    _require_provider()
    wanted = request.GET.get("next", "")
    next_url = wanted if url_has_allowed_host_and_scheme(wanted, allowed_hosts=None) else "/"
    try:
        pending, address = identity.begin(next_url)
    except Refusal as refusal:
        return _refused(request, refusal, next_url)
    response = HttpResponseRedirect(address)
    earlier = [name for name in request.COOKIES if name.startswith(COOKIE)]  # Browsers send the oldest first.
    for name in earlier[:-EARLIER_ATTEMPTS_KEPT]:
        response.delete_cookie(name, path=reverse("campus-sign-in"))
    response.set_cookie(
        COOKIE + pending.state,
        signing.dumps(pending, salt=COOKIE),
        max_age=ATTEMPT_SECONDS,
        path=reverse("campus-sign-in"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",  # The browser comes back from another site.
    )
    return response


@public
def finish(request: HttpRequest) -> HttpResponse:
    """Sign in whoever comes back. The attempt's cookie stays, because Back leads through the service to here again."""
    _require_provider()
    pending = _pending(request)
    next_url = pending.next if pending else "/"
    try:
        person, token = identity.finish(pending, request.GET)
    except NoAccount as refusal:
        logout(request)  # Someone else is at this browser now.
        # Trying again would bring the same person back, unless they leave their campus session first.
        return _refused(request, refusal, next_url, identity.sign_out_url(refusal.token))
    except Refusal as refusal:
        if request.user.is_authenticated:
            return HttpResponseRedirect(next_url)
        return _refused(request, refusal, next_url)
    if request.user != person:  # Signing in anew would void the forms that are open in other tabs.
        login(request, person, backend=sessions.BACKEND)
    request.session.update({CAME_FROM_CAMPUS: True, CAMPUS_TOKEN: token})
    return HttpResponseRedirect(next_url)


def _require_provider() -> None:
    if not settings.CAMPUS_PROVIDER:
        raise Http404


def _pending(request: HttpRequest) -> PendingSignIn | None:
    cookie = request.COOKIES.get(COOKIE + request.GET.get("state", ""), "")
    try:
        return PendingSignIn(*signing.loads(cookie, salt=COOKIE, max_age=ATTEMPT_SECONDS))
    except signing.BadSignature:
        return None


def _refused(request: HttpRequest, refusal: Refusal, next_url: str, sign_out_url: str = "") -> HttpResponse:
    context = {"refusal": refusal, "next": next_url, "sign_out_url": sign_out_url}
    return render(request, "accounts/sign_in/campus_refused.html", context, status=403)

"""Accepts a sign-in form that arrives twice, as after a double tap on a slow network."""

from functools import wraps
from typing import Any

from django.contrib.auth import authenticate
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from accounts.models import Person
from common.form_guards.repeats import View
from common.form_guards.stale import stamp

SIGNED_IN_BY = "signed-in-by"  # A key in the session: the form's stamp, and where it led.


def repeatable_sign_in(view: View) -> View:
    """Lead a repeat where the first form led. Signing in renews the CSRF secret, so it would fail that check."""
    protected = csrf_protect(view)

    @csrf_exempt
    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        if "csrfmiddlewaretoken" not in request.POST:
            return protected(request, **arguments)
        form = stamp(request.path, *map(request.POST.get, ("csrfmiddlewaretoken", "id", "username")))
        earlier_form, destination = request.session.get(SIGNED_IN_BY, ("", ""))
        if form == earlier_form and request.user.is_authenticated:
            return HttpResponseRedirect(destination)
        response = protected(request, **arguments)
        if isinstance(response, HttpResponseRedirect) and request.user.is_authenticated:
            request.session[SIGNED_IN_BY] = (form, response.url)
        return response

    return answer


def password_owner(request: HttpRequest, person: Person | None) -> Person | None:
    """The person, if the password sent with a used code or link is theirs. A wrong one counts toward the lockout."""
    password = request.POST.get("password")
    if person and password and person.is_active and person.has_usable_password():
        return authenticate(request, username=person.code, password=password)
    return None

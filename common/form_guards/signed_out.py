"""Keeps what was typed when a form is sent after its session has ended.

The fields wait in the browser's tab (static/js/unsent.js), never on the server, and are offered again after sign-in.
"""

from urllib.parse import urlsplit

from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme


def ask_to_sign_in(request: HttpRequest) -> HttpResponse:
    if "HX-Request" in request.headers:
        # htmx would follow a redirect, and put the sign-in form inside the page.
        return render(request, "common/session_ended.html", status=401)
    if request.method != "POST":
        return redirect_to_login(request.get_full_path())
    sent_from = urlsplit(request.headers.get("Referer", "/"))._replace(scheme="", netloc="").geturl()
    return redirect_to_login(reverse("unsent", query={"back": sent_from}))


def offer_unsent(request: HttpRequest) -> HttpResponse:
    back = request.GET.get("back", "")
    is_ours = url_has_allowed_host_and_scheme(back, allowed_hosts=None)
    return render(request, "common/unsent.html", {"back": back if is_ours else "/"})

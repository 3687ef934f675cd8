import json
import re
from collections.abc import Callable

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse

OVER_64_BITS = re.compile(r"/\d{19}")


class RefuseUnstorable:
    """Databases raise an error on text that holds NUL or on too long a number, instead of finding nothing."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if "\x00" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            raise BadRequest("The address holds a null character.")
        if OVER_64_BITS.search(request.path):
            raise Http404
        return self.get_response(request)


class ApiErrorsAsJson:
    """An unknown route, an oversized body or a crash is answered outside the API's views, with a page."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        is_api_error = response.status_code >= 400 and request.path.startswith("/api/v1/")
        if is_api_error and response.get("Content-Type") != "application/json":
            response.content = json.dumps({"detail": response.reason_phrase})
            response["Content-Type"] = "application/json"
        return response

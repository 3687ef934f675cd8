"""Saying so when a TLS proxy hides from the server that the browser is on HTTPS."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import MiddlewareNotUsed
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _

COOKIE = "redirected"

logger = logging.getLogger(__name__)


class ExplainRedirectLoop:
    """Ends a loop of redirects to HTTPS. Each sets a secure cookie, which comes back only over HTTPS."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        if not settings.SECURE_SSL_REDIRECT:
            raise MiddlewareNotUsed
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        response = self.get_response(request)
        if response.status_code != 301 or request.is_secure():
            return response
        if COOKIE in request.COOKIES:
            logger.warning("The proxy must send X-Forwarded-Proto: https")
            response = HttpResponse(status=400)
        with translation.override(translation.get_language_from_request(request)):
            response.content = _(
                "This site works only over HTTPS. If you came over HTTPS, tell the administrator that "
                "the proxy must send the header “X-Forwarded-Proto: https”."
            )
        response["Content-Type"] = "text/plain; charset=utf-8"
        response.set_cookie(COOKIE, "1", max_age=10, secure=True, httponly=True)
        add_never_cache_headers(response)
        return response

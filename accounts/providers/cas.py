"""CAS 2 and 3 (统一身份认证)."""

from collections.abc import Mapping
from functools import partial
from typing import Any
from xml.etree.ElementTree import ParseError

import requests
from django.conf import settings
from django_cas_ng.utils import get_cas_client

from accounts.campus_sign_in import Attempt

FAULTS = (OSError, ParseError, LookupError, ValueError, AttributeError)


def sign_in_url(attempt: Attempt) -> str:
    return _client(attempt).get_login_url()


def identify(attempt: Attempt, answer: Mapping[str, Any]) -> str:
    client = _client(attempt)
    with requests.Session() as session:
        client.session = session
        session.get = partial(session.get, timeout=settings.CAMPUS_TIMEOUT)  # type: ignore[method-assign]
        user, attributes, _proxy_ticket = client.verify_ticket(answer["ticket"])
    if not user:
        raise ValueError("The CAS server did not accept the ticket.")
    return (attributes or {})[settings.CAMPUS_ID_FIELD] if settings.CAMPUS_ID_FIELD else user


def sign_out_url(back: str) -> str:
    client = _client(None)
    client.logout_redirect_param_name = "service"  # Servers ignore version 2's `url`.
    return client.get_logout_url(back)


def _client(attempt: Attempt | None) -> Any:
    """A ticket holds for one service address only, so the state in it ties the ticket to this browser."""
    client = get_cas_client(attempt and f"{attempt.return_url}?state={attempt.state}")
    client.server_url = settings.CAS_SERVER_URL.rstrip("/") + "/"
    return client

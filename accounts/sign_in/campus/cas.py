"""CAS 2 and 3 (统一身份认证)."""

from collections.abc import Mapping
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

import requests
from django.conf import settings
from django_cas_ng.utils import get_cas_client

from accounts.sign_in.campus.identity import Identity, PendingSignIn

FAULTS = (OSError, ParseError, LookupError, ValueError)


def sign_in_url(pending: PendingSignIn) -> str:
    return _client(pending).get_login_url()


def identify(pending: PendingSignIn, answer: Mapping[str, Any]) -> Identity:
    """The library's own reading of the answer drops a failure's code, and knows one layout of attributes."""
    client = _client(pending)
    with requests.Session() as session:
        client.session = session
        session.get = partial(session.get, timeout=settings.CAMPUS_TIMEOUT)  # type: ignore[method-assign]
        outcome = fromstring(client.get_verification_response(answer["ticket"]))
    if (failure := outcome.find("{*}authenticationFailure")) is not None:
        words = (failure.text or "").replace(answer["ticket"], "…").strip()
        raise ValueError(f"The CAS server refused the ticket: {failure.get('code')} {words}")
    if (success := outcome.find("{*}authenticationSuccess")) is None:
        raise ValueError("The answer is not that of a CAS server.")
    if field := settings.CAMPUS_ID_FIELD:
        return Identity(_attribute(success, field))
    return Identity([success.findtext("{*}user", "")])


def sign_out_url(back: str, token: str) -> str:
    client = _client(None)
    client.logout_redirect_param_name = "service"  # Servers ignore version 2's `url`.
    return client.get_logout_url(back)


def _attribute(success: Element, name: str) -> list[str]:
    """Its values, as `<cas:NAME>` or `<cas:attribute name= value=>`, inside `<cas:attributes>` or beside it."""
    values = []
    for element in success.iter():
        tag = element.tag.rpartition("}")[2]
        if (element.get("name") if tag == "attribute" else tag) == name:
            values.append(element.get("value") or element.text or "")
    return values


def _client(pending: PendingSignIn | None) -> Any:
    """A ticket holds for one service address only, so the state in it ties the ticket to this browser."""
    client = get_cas_client(pending and f"{pending.return_url}?state={pending.state}")
    client.server_url = settings.CAS_SERVER_URL.rstrip("/") + "/"
    return client

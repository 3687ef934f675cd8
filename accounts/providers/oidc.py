"""OpenID Connect: the authorisation code flow with PKCE, at the endpoints that the issuer publishes."""

from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import urlencode

import jwt
import requests
from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from mozilla_django_oidc.auth import OIDCAuthenticationBackend
from mozilla_django_oidc.utils import generate_code_challenge

from accounts.campus_sign_in import Attempt

FAULTS = (OSError, jwt.PyJWTError, SuspiciousOperation, LookupError, ValueError)
CLOCK_SKEW_SECONDS = 120


class Client(OIDCAuthenticationBackend):
    @staticmethod
    def get_settings(name: str, *default: Any) -> Any:
        issuer = _discover(settings.OIDC_ISSUER)
        methods = issuer.get("token_endpoint_auth_methods_supported", ["client_secret_basic"])
        published = {
            "OIDC_OP_TOKEN_ENDPOINT": issuer["token_endpoint"],
            "OIDC_OP_USER_ENDPOINT": issuer.get("userinfo_endpoint"),
            "OIDC_OP_JWKS_ENDPOINT": issuer["jwks_uri"],
            "OIDC_TOKEN_USE_BASIC_AUTH": "client_secret_post" not in methods,
        }
        return published[name] if name in published else getattr(settings, name, *default)

    def get_payload_data(self, token: str, key: Any) -> dict[str, Any]:
        """The library checks neither who issued a token nor for whom."""
        return jwt.decode(
            token,
            key,
            algorithms=[settings.OIDC_RP_SIGN_ALGO],
            audience=settings.OIDC_RP_CLIENT_ID,
            issuer=_discover(settings.OIDC_ISSUER)["issuer"],
            leeway=CLOCK_SKEW_SECONDS,
        )


def sign_in_url(attempt: Attempt) -> str:
    return _address(
        "authorization_endpoint",
        response_type="code",
        scope=settings.OIDC_RP_SCOPES,
        redirect_uri=attempt.return_url,
        state=attempt.state,
        nonce=attempt.state,
        code_challenge=generate_code_challenge(attempt.secret, "S256"),
        code_challenge_method="S256",
    )


def identify(attempt: Attempt, answer: Mapping[str, Any]) -> str:
    client = Client()
    tokens = client.get_token(
        {
            "grant_type": "authorization_code",
            "code": answer["code"],
            "code_verifier": attempt.secret,
            "redirect_uri": attempt.return_url,
            "client_id": settings.OIDC_RP_CLIENT_ID,
            "client_secret": settings.OIDC_RP_CLIENT_SECRET,
        }
    )
    claims, field = (
        client.verify_token(tokens["id_token"], nonce=attempt.state),
        settings.CAMPUS_ID_FIELD or "sub",
    )
    if field in claims:
        return claims[field]
    details = client.get_userinfo(tokens["access_token"], tokens["id_token"], claims)
    if details["sub"] != claims["sub"]:
        raise ValueError("The user info is about someone else than the ID token.")
    return details[field]


def sign_out_url(back: str) -> str:
    if "end_session_endpoint" not in _discover(settings.OIDC_ISSUER):
        return ""
    return _address("end_session_endpoint", post_logout_redirect_uri=back)


def _address(endpoint: str, **query: str) -> str:
    url = _discover(settings.OIDC_ISSUER)[endpoint]
    return url + ("&" if "?" in url else "?") + urlencode({"client_id": settings.OIDC_RP_CLIENT_ID, **query})


@cache
def _discover(issuer: str) -> dict[str, Any]:
    url = f"{issuer.rstrip('/')}/.well-known/openid-configuration"
    response = requests.get(url, timeout=settings.CAMPUS_TIMEOUT)
    response.raise_for_status()
    return response.json()

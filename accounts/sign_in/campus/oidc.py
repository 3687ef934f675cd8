"""OpenID Connect: the authorisation code flow with PKCE, at the endpoints that the issuer publishes."""

from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import quote_plus, urlencode

import jwt
import requests
from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from mozilla_django_oidc.auth import OIDCAuthenticationBackend
from mozilla_django_oidc.utils import generate_code_challenge

from accounts.sign_in.campus.identity import Identity, PendingSignIn

FAULTS = (OSError, jwt.PyJWTError, SuspiciousOperation, LookupError, ValueError)
CLOCK_SKEW_SECONDS = 120
BASIC, POST = "client_secret_basic", "client_secret_post"


class Client(OIDCAuthenticationBackend):
    @staticmethod
    def get_settings(name: str, *default: Any) -> Any:
        issuer = _discover(settings.OIDC_ISSUER)
        published = {
            "OIDC_OP_TOKEN_ENDPOINT": issuer["token_endpoint"],
            "OIDC_OP_USER_ENDPOINT": issuer.get("userinfo_endpoint"),
            "OIDC_OP_JWKS_ENDPOINT": issuer["jwks_uri"],
        }
        return published[name] if name in published else getattr(settings, name, *default)

    def retrieve_matching_jwk(self, token: str) -> jwt.PyJWK:
        """The library insists on a `kid`, which an issuer with a single key may leave out."""
        response = requests.get(self.OIDC_OP_JWKS_ENDPOINT, timeout=settings.CAMPUS_TIMEOUT)
        response.raise_for_status()
        algorithm, kid = settings.OIDC_RP_SIGN_ALGO, jwt.get_unverified_header(token).get("kid")
        keys = [
            key
            for key in response.json()["keys"]
            if key.get("use", "sig") == "sig" and key.get("alg", algorithm) == algorithm
            if key["kty"] == ("EC" if algorithm.startswith("ES") else "RSA")
            if kid is None or key.get("kid", kid) == kid
        ]
        if len(keys) != 1:
            raise ValueError(f"The issuer has {len(keys)} {algorithm} keys for the kid {kid}.")
        return jwt.PyJWK(keys[0], algorithm)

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


def sign_in_url(pending: PendingSignIn) -> str:
    return _address(
        "authorization_endpoint",
        response_type="code",
        scope=settings.OIDC_RP_SCOPES,
        redirect_uri=pending.return_url,
        state=pending.state,
        nonce=pending.state,
        code_challenge=generate_code_challenge(pending.secret, "S256"),
        code_challenge_method="S256",
    )


def identify(pending: PendingSignIn, answer: Mapping[str, Any]) -> Identity:
    _raise_for_error(answer)
    client, field = Client(), settings.CAMPUS_ID_FIELD or "sub"
    tokens = _redeem(answer["code"], pending)
    claims = client.verify_token(tokens["id_token"], nonce=pending.state)
    if not (codes := _claim(claims, field)):
        details = client.get_userinfo(tokens["access_token"], tokens["id_token"], claims)
        if details["sub"] != claims["sub"]:
            raise ValueError("The user info is about someone else than the ID token.")
        codes = _claim(details, field)
    return Identity(codes, tokens["id_token"])


def sign_out_url(back: str, token: str) -> str:
    if "end_session_endpoint" not in _discover(settings.OIDC_ISSUER):
        return ""
    hint = {"id_token_hint": token} if token else {}
    return _address("end_session_endpoint", post_logout_redirect_uri=back, **hint)


def _redeem(code: str, pending: PendingSignIn) -> dict[str, Any]:
    """The code's tokens. The library would not form-encode Basic credentials, as RFC 6749 §2.3.1 requires."""
    client_id, secret = settings.OIDC_RP_CLIENT_ID, settings.OIDC_RP_CLIENT_SECRET
    is_basic = _auth_method() == BASIC
    response = requests.post(
        _discover(settings.OIDC_ISSUER)["token_endpoint"],
        {
            "grant_type": "authorization_code",
            "code": code,
            "code_verifier": pending.secret,
            "redirect_uri": pending.return_url,
            "client_id": client_id,
            "client_secret": None if is_basic else secret,
        },
        auth=(quote_plus(client_id), quote_plus(secret)) if is_basic else None,
        timeout=settings.CAMPUS_TIMEOUT,
    )
    if not response.ok:
        raise ValueError(f"The token endpoint answered {response.status_code}: {response.text}")
    _raise_for_error(tokens := response.json())
    return tokens


def _auth_method() -> str:
    """An issuer lists what any of its clients may use. Each is registered for Basic unless it asked otherwise."""
    offered = _discover(settings.OIDC_ISSUER).get("token_endpoint_auth_methods_supported", [])
    return settings.OIDC_AUTH_METHOD or (POST if POST in offered and BASIC not in offered else BASIC)


def _raise_for_error(answer: Mapping[str, Any]) -> None:
    if "error" in answer:
        raise ValueError(f"The provider answered {answer['error']}: {answer.get('error_description', '')}")


def _claim(claims: Mapping[str, Any], name: str) -> list[str]:
    """Its values. Apereo CAS, which many campuses run, puts claims under `attributes`."""
    nested = claims.get("attributes")
    value = claims.get(name) or (nested.get(name) if isinstance(nested, dict) else None)
    return [str(one) for one in (value if isinstance(value, list) else [value]) if one is not None]


def _address(endpoint: str, **query: str) -> str:
    url = _discover(settings.OIDC_ISSUER)[endpoint]
    return url + ("&" if "?" in url else "?") + urlencode({"client_id": settings.OIDC_RP_CLIENT_ID, **query})


@cache
def _discover(issuer: str) -> dict[str, Any]:
    url = f"{issuer.rstrip('/')}/.well-known/openid-configuration"
    response = requests.get(url, timeout=settings.CAMPUS_TIMEOUT)
    response.raise_for_status()
    return response.json()

"""Who is calling the API, and whether they may. DRF loads this while it defines its own views."""

from typing import Any

from django.core.cache.backends.locmem import LocMemCache
from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.throttling import SimpleRateThrottle

from accounts.access import scope_of
from accounts.api import tokens
from accounts.models import Person


class BearerTokenAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Person, None]:
        if person := tokens.owner(key):
            return person, None
        raise AuthenticationFailed(_("This token is unknown or has been revoked."))


class HasAbility(BasePermission):
    """Holds API views to the access table. One that declares no `ability` is closed to everyone."""

    def has_permission(self, request: Request, view: Any) -> bool:
        ability = getattr(view, "ability", None)
        return bool(ability and isinstance(request.user, Person) and scope_of(request.user, ability))


class PersonThrottle(SimpleRateThrottle):
    """Limits requests by person, since a campus shares one address. Each process counts in its own memory."""

    scope = "person"
    cache = LocMemCache("throttles", {"OPTIONS": {"MAX_ENTRIES": 10_000}})

    def get_cache_key(self, request: Request, view: Any) -> str | None:
        return f"{self.scope}:{request.user.pk}" if isinstance(request.user, Person) else None


class HeavyWorkThrottle(PersonThrottle):
    scope = "heavy"

    def get_cache_key(self, request: Request, view: Any) -> str | None:
        is_heavy = request.method == "POST" and getattr(view, "is_heavy", False)
        return super().get_cache_key(request, view) if is_heavy else None

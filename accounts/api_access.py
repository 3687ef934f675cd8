"""Who is calling the API, and whether they may. DRF loads this while it defines its own views."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request

from accounts import tokens
from accounts.access import scope_of
from accounts.models import Person


class BearerTokenAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Person, None]:
        if person := tokens.owner(key):
            return person, None
        raise AuthenticationFailed(_("This token is unknown or has been revoked."))


class HasAbility(BasePermission):
    """A view that declares no `ability` is closed to everyone."""

    def has_permission(self, request: Request, view: Any) -> bool:
        ability = getattr(view, "ability", None)
        return bool(ability and isinstance(request.user, Person) and scope_of(request.user, ability))

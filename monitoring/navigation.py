"""The menu: each person sees the pages that they may open."""

from functools import cache
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import resolve, reverse
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext_lazy as _

from accounts.access import Can, scope_of
from accounts.models import Person

# (group, label, URL name, icon)
MENU = [
    ("", _("Home"), "home", "house"),
    (_("Settings"), _("Activation codes"), "codes", "key-round"),
    (_("Settings"), _("People"), "people", "users"),
    (_("Settings"), _("Audit log"), "audit-log", "scroll-text"),
]


class Link(NamedTuple):
    group: object
    label: object
    url: str
    icon: str
    is_current: bool


def navigation(request: HttpRequest) -> dict[str, Any]:
    return {"menu": SimpleLazyObject(lambda: _links(request))}


def _links(request: HttpRequest) -> list[Link]:
    person = getattr(request, "user", None)
    if not isinstance(person, Person):
        return []
    links = []
    for group, label, name, icon in MENU:
        url, ability = _page(name)
        if scope_of(person, ability):
            links.append(
                Link(
                    group,
                    label,
                    url,
                    icon,
                    request.path == url if name == "home" else request.path.startswith(url),
                )
            )
    return links


@cache
def _page(name: str) -> tuple[str, Can]:
    url = reverse(name)
    return url, resolve(url).func.ability  # type: ignore[attr-defined]

"""The menu: each person sees the pages that they may open."""

from functools import cache
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import resolve, reverse
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext_lazy as _

from accounts import notices
from accounts.access import Can, scope_of
from accounts.models import Person

# By group: each page's label, URL name and icon.
MENU = [
    (
        "",
        [
            (_("Home"), "home", "house"),
            (_("My marks"), "my-marks", "notebook-pen"),
            (_("Teachers' replies"), "replies", "message-square-reply"),
            (_("My results"), "my-results", "award"),
            (_("Feedback to me"), "my-feedback", "message-square-text"),
            (_("Reply to my classes"), "my-replies", "message-square-reply"),
            (_("Observe a class"), "classes", "eye"),
        ],
    ),
    (
        _("The term"),
        [
            (_("Import"), "imports", "upload"),
            (_("Timetable"), "sections", "school"),
            (_("Questionnaires"), "questionnaires", "list-checks"),
            (_("Rounds"), "rounds", "calendar-clock"),
            (_("Yet to respond"), "chase", "bell"),
            (_("Visits"), "visits", "clipboard-check"),
            (_("Paper forms"), "paper", "keyboard"),
            (_("Marks"), "mark-sheets", "notebook-pen"),
            (_("Surveys"), "surveys", "clipboard-list"),
            (_("Clubs"), "clubs", "users-round"),
        ],
    ),
    (
        _("Quality"),
        [
            (_("Term dashboard"), "dashboard", "chart-column"),
            (_("Survey results"), "all-survey-results", "chart-no-axes-combined"),
            (_("Blended courses"), "blended", "laptop"),
            (_("Predictions"), "predictions", "telescope"),
            (_("Models"), "models", "network"),
        ],
    ),
    (
        _("Follow-up"),
        [
            (_("Alerts"), "alerts", "siren"),
            (_("Improvement plans"), "plans", "trending-up"),
            (_("Appeals"), "appeals", "scale"),
            (_("Replies to classes"), "class-replies", "message-square-reply"),
        ],
    ),
    (
        _("Settings"),
        [
            (_("Scoring rules"), "rules", "sliders-horizontal"),
            (_("Activation codes"), "codes", "key-round"),
            (_("People"), "people", "users"),
            (_("Audit log"), "audit-log", "scroll-text"),
            (_("System status"), "status", "activity"),
        ],
    ),
]


class Link(NamedTuple):
    group: object
    label: object
    url: str
    icon: str
    is_current: bool


def navigation(request: HttpRequest) -> dict[str, Any]:
    """Both are worked out only by a page that shows them, so the ballot form pays for neither."""
    return {"menu": SimpleLazyObject(lambda: _links(request)), "count_unread": lambda: _count_unread(request)}


def _count_unread(request: HttpRequest) -> int:
    person = getattr(request, "user", None)
    return notices.count_unread(person) if isinstance(person, Person) else 0


def _links(request: HttpRequest) -> list[Link]:
    person = getattr(request, "user", None)
    if not isinstance(person, Person):
        return []
    pages = ((group, label, icon, *_page(name)) for group, items in MENU for label, name, icon in items)
    return [
        Link(group, label, url, icon, request.path == url if url == "/" else request.path.startswith(url))
        for group, label, icon, url, ability in pages
        if scope_of(person, ability)
    ]


@cache
def _page(name: str) -> tuple[str, Can]:
    url = reverse(name)
    return url, resolve(url).func.ability  # type: ignore[attr-defined]

"""What the pages of alerts, plans, appeals and replies share."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import django_filters
import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.db.models import Case as Choice
from django.db.models import QuerySet, When
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from accounts.guards import SignedInRequest
from accounts.notices import notices
from campus.models import Term
from common.form_guards.stale import refuse_if_stale
from common.forms import refusals_on
from common.web.tables import SearchFilter, Table, TagColumn
from monitoring.cases.transitions import Move
from monitoring.models import Alert, Appeal, Case, Plan, Reply

ONE_LINE = {"td": {"class": "text-nowrap"}}
WRAPS = {"td": {"class": "wraps"}}

ROOMS: dict[type[Case], str] = {Alert: "alerts", Plan: "plans", Appeal: "appeals", Reply: "replies"}


class Handling(NamedTuple):
    """A move's form, and the rule that takes the case, the person and that form's fields."""

    form: Callable[..., forms.Form]
    rule: Callable[..., Case | None]
    is_main: bool = False
    leads_to: str = ""  # A page's name, for a move after which the case may be out of the person's sight.


class CaseFilter(django_filters.FilterSet):
    q = SearchFilter("teacher__name", "teacher__code", "department__name", hint=_("Teacher or department"))
    in_term = django_filters.ModelChoiceFilter(
        "term", label=_("Term"), queryset=Term.objects.reverse(), empty_label=_("All terms")
    )


class ExcerptColumn(tables.Column):
    """A download has the whole text."""

    def __init__(self, label: object) -> None:
        super().__init__(label, orderable=False, attrs=WRAPS)

    def render(self, value: str) -> str:
        return Truncator(value).chars(60)

    def value(self, value: str) -> str:
        return value


class CaseTable(Table):
    concerns = tables.Column(_("Concerning"), linkify=True, order_by=("teacher__name", "department__name"))
    state = TagColumn(_("State"), accessor="state")
    department = tables.Column(_("Department"))
    term = tables.Column(_("Term"), attrs=ONE_LINE)


def state_filter(states: Any) -> django_filters.ChoiceFilter:
    return django_filters.ChoiceFilter(label=_("State"), choices=states.choices, empty_label=_("All states"))


def listed(cases: QuerySet[Any], unfinished: Iterable[str]) -> QuerySet[Any]:
    """Those that still need someone come first."""
    is_finished = Choice(When(state__in=unfinished, then=0), default=1)
    return cases.select_related("teacher", "department", "term").order_by(
        is_finished, "-term", "department__name", "teacher", "-pk"
    )


def case_page(
    request: SignedInRequest,
    case: Case,
    known: Iterable[Move],
    handlings: Mapping[Move, Handling],
    context: dict[str, Any],
) -> HttpResponse:
    """Offer the moves that are the person's to make now, and make the one that was posted."""
    action = request.POST.get("action")
    offers = [
        (move, handling, handling.form(data=request.POST if move.name == action else None, prefix=move.name))
        for move, handling in handlings.items()
        if move.name == action or move.is_offered(request.user, case)
    ]
    for _move, handling, form in offers:
        if form.is_valid():
            with refusals_on(form):
                refuse_if_stale(request, case.stamp)
                made = handling.rule(case, request.user, **form.cleaned_data)
                notices.settle(request.user, request.path)
                messages.success(request, _("Saved."))
                return redirect(handling.leads_to or made or case)
            case.refresh_from_db()
    for _move, _handling, form in offers:
        form.stamp = case.stamp  # type: ignore[attr-defined]
    done = {move.name: move.done for move in known}
    history = [
        {**line, "done": done[line["move"]], "at": datetime.fromisoformat(line["at"])}
        for line in case.history
    ]
    shown: list[dict[str, Any]] = [
        {"label": move.label, "form": form, "is_main": handling.is_main, "blocker": move.blocker(case)}
        for move, handling, form in offers
    ]
    blockers = dict.fromkeys(one["blocker"] for one in shown if one["blocker"] and not one["form"].errors)
    template = f"monitoring/{ROOMS[type(case)]}/{case._meta.model_name}.html"
    return render(
        request,
        template,
        {"case": case, "offers": shown, "blockers_of_moves": blockers, "history": history, **context},
    )

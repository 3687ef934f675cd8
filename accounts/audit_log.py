"""The pages on which administrators search and download the audit log."""

import re
from datetime import timedelta
from typing import Any

import django_filters
import django_tables2 as tables
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpResponse
from django.utils import timezone
from django.utils.translation import get_language, gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from accounts.models import Person
from common.audit import CHINESE, Access, Action
from common.forms import DayField
from common.models import AccessEntry, AuditEntry, ChineseWording
from common.web.tables import SearchFilter, Table, table_page

WEEK = timedelta(days=7)
ROUTE_PARAMETER = re.compile(r"<[^>]*>")
# Their entries hold a number of people or things: as the note, or with no note as the subject.
COUNTED = {
    Action.ASSIGN_PEERS,
    Action.ENTER_MARKS,
    Action.HIDE_COMMENTS,
    Action.ISSUE_CODES,
    Action.ISSUE_LINKS,
    Action.RESTORE_COMMENTS,
    Action.SEND_REMINDERS,
    Action.WITHDRAW_LINKS,
}


class DayFilter(django_filters.Filter):
    field_class = DayField


class PersonFilter(SearchFilter):
    def filter(self, queryset: QuerySet[Any], value: str) -> QuerySet[Any]:
        people = Person.objects.filter(code=value) | Person.objects.filter(name=value)
        return queryset.filter(actor__in=people.values("code")) if value else queryset


class TextOrNameFilter(SearchFilter):
    """An entry holds only its actor's ID."""

    def filter(self, queryset: QuerySet[Any], value: str) -> QuerySet[Any]:
        named = queryset.filter(actor__in=Person.objects.filter(name__icontains=value).values("code"))
        return super().filter(queryset, value) | named if value else queryset


def _worded(action: str) -> str:
    """Nothing ever leaves the log, so an entry without a known code is shown as it was stored."""
    return str(Action(action).label) if action in Action.values else action


def _recorded_actions() -> list[tuple[str, str]]:
    actions = AuditEntry.objects.values_list("action", flat=True).distinct()
    return sorted(((action, _worded(action)) for action in actions), key=lambda choice: choice[1])


class AuditFilter(django_filters.FilterSet):
    q = TextOrNameFilter(
        "actor", "subject", "note", "chinese__subject", "chinese__note", hint=_("ID, name or note")
    )
    action = django_filters.ChoiceFilter(label=_("What"), empty_label=_("All actions"))
    until = DayFilter("at", "date__lte", label=_("Up to this day"))


class AccessFilter(django_filters.FilterSet):
    q = PersonFilter(hint=_("Whole ID or name"))
    action = django_filters.ChoiceFilter(
        label=_("What"), choices=Access.choices, empty_label=_("All actions")
    )
    until = DayFilter("day", "lte", label=_("Up to this day"))

    def filter_queryset(self, entries: QuerySet[AccessEntry]) -> QuerySet[AccessEntry]:
        """One person's whole record, or one week of everyone's: the log has millions of rows."""
        chosen = self.form.cleaned_data
        if not chosen.get("q"):
            entries = entries.filter(day__gt=(chosen.get("until") or timezone.localdate()) - WEEK)
        return super().filter_queryset(entries)


class LogTable(Table):
    name = tables.Column(pgettext_lazy("person", "Name"), orderable=False)
    action = tables.Column()
    subject = tables.Column(orderable=False)


class AuditTable(LogTable):
    at = tables.DateTimeColumn(format="Y-m-d H:i:s")
    actor = tables.Column(default=_("Command line"))
    note = tables.Column(orderable=False)

    class Meta:
        sequence = ["at", "actor", "..."]

    def render_action(self, value: str) -> str:
        return _worded(value)

    def render_subject(self, record: AuditEntry, value: str) -> str:
        is_count = record.action in COUNTED and value.isdigit() and not record.note
        return _counted(value) if is_count else _for_reader(record).subject

    def render_note(self, record: AuditEntry, value: str) -> str:
        is_count = record.action in COUNTED and value.isdigit()
        return _counted(value) if is_count else _for_reader(record).note


class AccessTable(LogTable):
    day = tables.DateColumn(format="Y-m-d")
    actor = tables.Column(default=_("Unknown ID or token"))

    class Meta:
        sequence = ["day", "actor", "..."]

    def render_action(self, value: str) -> str:
        return str(Access(value).label)

    def render_subject(self, value: str) -> str:
        return ROUTE_PARAMETER.sub("…", value)


def _for_reader(entry: AuditEntry) -> AuditEntry | ChineseWording:
    return getattr(entry, "chinese", entry) if get_language() == CHINESE else entry


def _counted(number: str) -> str:
    return gettext("%(count)s in all") % {"count": number}


@allow(Can.READ_AUDIT_LOG)
def audit_log(request: SignedInRequest) -> HttpResponse:
    search = AuditFilter(request.GET, AuditEntry.objects.select_related("chinese").order_by("-pk"))
    search.filters["action"].extra["choices"] = _recorded_actions()
    lead = _("Who changed or took what, newest first. It never holds anyone's answers.")
    return _page(request, search, AuditTable, lead)


@allow(Can.READ_AUDIT_LOG)
def access_log(request: SignedInRequest) -> HttpResponse:
    # Students sign in mostly to rate, and nobody who teaches may learn who responded in their sections.
    own_students = Person.objects.filter(enrolments__section__assignments__teacher=request.user)
    entries = AccessEntry.objects.exclude(actor__in=own_students.values("code"))
    search = AccessFilter(request.GET, entries.order_by("-day", "actor", "action", "subject"))
    lead = _(
        "One week up to the chosen day, or one person's whole record, without any students that you teach. "
        "Each event is kept once a day and without its time, so that it cannot date a ballot."
    )
    return _page(request, search, AccessTable, lead)


def _page(request: SignedInRequest, search: Any, table: type[Table], lead: object) -> HttpResponse:
    context = {"filter": search, "lead": lead}
    entries = search.qs.annotate(name=Subquery(Person.objects.filter(code=OuterRef("actor")).values("name")))
    return table_page(request, "accounts/audit_log.html", table(entries), context, export_as=_("Audit log"))

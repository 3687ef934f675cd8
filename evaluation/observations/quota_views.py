"""Observers' progress against their quotas, and the teachers whom nobody has seen."""

import django_filters
import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.db.models import F, Value
from django.db.models.functions import Greatest
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from accounts.access import Can, scope_of
from accounts.guards import SignedInRequest, allow
from campus.models import Term
from campus.term_pages import term_page, term_url
from common.forms import form_page, posted
from common.web.tables import NumberColumn, SearchFilter, Table
from evaluation.models import Party
from evaluation.observations import quotas
from evaluation.observations.forms import QuotaForm
from evaluation.observations.visit_views import visits_tab

# Experts first: theirs is the quota that colleges watch.
PARTIES = (Party.EXPERT, Party.LEADER, Party.PEER)


class ObserverFilter(django_filters.FilterSet):
    q = SearchFilter("code", "name", "department__name", hint=_("ID, name or department"))
    party = django_filters.Filter(
        label=_("Party"),
        widget=forms.Select(choices=[(p, p.label) for p in PARTIES]),
        method=lambda rows, name, value: rows,
    )


class ObserverTable(Table):
    name = tables.Column(pgettext_lazy("person", "Name"))
    code = tables.Column(_("ID"))
    made = NumberColumn(_("Visits made"))
    quota = NumberColumn(_("Quota"))
    owed = NumberColumn(_("Still owed"))
    waiting = NumberColumn(_("Assigned"))
    department = tables.Column(_("Department"), accessor="department__name")


class UnseenFilter(django_filters.FilterSet):
    q = SearchFilter(
        "teacher__code", "teacher__name", "section__department__name", hint=_("ID, name or department")
    )


class UnseenTable(Table):
    name = tables.Column(
        _("Teacher"),
        accessor="teacher__name",
        linkify=lambda record: reverse("new-visit", query={"assignment": record.pk}),
    )
    code = tables.Column(_("ID"), accessor="teacher__code")
    department = tables.Column(_("Department"), accessor="section__department__name")
    course = tables.Column(_("Course"), accessor="section__course__name")
    waiting = NumberColumn(_("Assigned"))


@allow(Can.ARRANGE_VISITS)
@term_page
def list_quotas(request: SignedInRequest, term: Term) -> HttpResponse:
    party = next((party for party in PARTIES if party == request.GET.get("party")), PARTIES[0])
    quota = quotas.of_term(term).get(party, 0)
    rows = quotas.observers_with_visits(term, party, request.user, request.scope).annotate(
        quota=Value(quota), owed=Greatest(quota - F("made"), 0)
    )
    search = ObserverFilter(request.GET, rows.select_related("department").order_by("made", "code"))
    empty, may_set = _("Nobody within your scope has this role."), scope_of(request.user, Can.EDIT_COLLEGE)
    return visits_tab(request, term, _("Quotas"), ObserverTable, search, empty=empty, sets_quotas=may_set)


@allow(Can.EDIT_COLLEGE)
@term_page
def set_quotas(request: SignedInRequest, term: Term) -> HttpResponse:
    form = QuotaForm(posted(request), quotas.of_term(term))
    if form.is_valid():
        quotas.save(term, form.cleaned_data, request.user)
        messages.success(request, _("Saved."))
        return redirect(term_url("quotas", term))
    lead = _("How many visits each observer owes in %(term)s.") % {"term": term}
    return form_page(request, form, _("Set the quotas"), term_url("quotas", term), lead=lead)


@allow(Can.ARRANGE_VISITS)
@term_page
def list_unseen(request: SignedInRequest, term: Term) -> HttpResponse:
    rows = quotas.unseen(term, request.user, request.scope).select_related(
        "teacher", "section__course", "section__department"
    )
    search = UnseenFilter(request.GET, rows.order_by("teacher__code"))
    hint = _("No observer has rated these teachers this term. Choose one to assign an observer.")
    empty = _("Every teacher has been seen.")
    return visits_tab(request, term, _("Not yet seen"), UnseenTable, search, hint=hint, empty=empty)

"""The office's pages for assigning observers."""

from random import Random

import django_tables2 as tables
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_filters import FilterSet

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus.models import Term
from campus.term_pages import term_page, term_picker, term_url
from common.form_guards.stale import refuse_if_stale
from common.forms import form_page, id_in, posted, refusals_flashed, refusals_on
from common.web.tables import SearchFilter, Table, table_page
from evaluation.models import OBSERVERS, Party, Visit
from evaluation.observations import visits
from evaluation.observations.forms import PeersForm, VisitForm
from evaluation.rounds.forms import party_filter


class VisitFilter(FilterSet):
    q = SearchFilter(
        "observer__name",
        "assignment__teacher__name",
        "assignment__section__code",
        hint=_("Observer, teacher or section"),
    )
    party = party_filter("party", OBSERVERS)


class VisitTable(Table):
    observer = tables.Column(_("Observer"), accessor="observer__name")
    teacher = tables.Column(_("Teacher"), accessor="assignment__teacher__name")
    section = tables.Column(_("Section"), accessor="assignment__section__code")
    party = tables.Column(_("Party"))
    day = tables.DateColumn(verbose_name=_("Date"), format="Y-m-d")
    period = tables.Column(_("Period"))
    room = tables.Column(_("Room"))
    is_made = tables.Column(
        _("State"), linkify=lambda record: None if record.is_made else reverse("visit", args=[record.pk])
    )

    def render_is_made(self, value: bool) -> object:
        return _("Done") if value else _("To be made")


@allow(Can.ARRANGE_VISITS)
@term_page
def list_visits(request: SignedInRequest, term: Term) -> HttpResponse:
    rows = visits.with_state(_arrangeable(request).filter(assignment__section__term=term))
    search = VisitFilter(
        request.GET,
        rows.select_related("observer", "assignment__teacher", "assignment__section").order_by("-pk"),
    )
    empty = _(
        "No visits are assigned. Assign one from an application, "
        "from the teachers nobody has seen, or from a section's page."
    )
    return visits_tab(request, term, _("Visits"), VisitTable, search, empty=empty)


@allow(Can.ARRANGE_VISITS)
def new_visit(request: SignedInRequest) -> HttpResponse:
    assignment = get_object_or_404(
        visits.arrangeable(request.user, request.scope), pk=id_in(request, "assignment"), ended_at=None
    )
    section, application = assignment.section, getattr(assignment, "application", None)
    back = reverse("application", args=[application.pk]) if application else term_url("visits", section.term)
    visit = Visit(
        assignment=assignment,
        party=request.GET.get("party", Party.EXPERT),
        period=section.schedule[:50],
        room=section.room,
    )
    form = VisitForm(posted(request), visit)
    if form.is_valid():
        with refusals_on(form):
            visits.assign(visit, request.user)
            messages.success(
                request, _("%(person)s has been asked to visit.") % {"person": visit.observer.name}
            )
            if not visits.teaching_forms().filter(assignment=assignment, part__party=visit.party).exists():
                messages.warning(
                    request,
                    _(
                        "No round is open for this kind of visit. Open one, so that the observer has a form to fill in."
                    ),
                )
            return redirect(back)
    lead = f"{assignment.teacher.name} · {section.course} · {section} · {section.term}"
    return form_page(request, form, _("Assign an observer"), back, lead=lead, submit=_("Assign"))


@allow(Can.ARRANGE_VISITS)
def edit_visit(request: SignedInRequest, visit_id: int) -> HttpResponse:
    visit = get_object_or_404(visits.pending(_arrangeable(request)), pk=visit_id)
    section = visit.assignment.section
    back = term_url("visits", section.term)
    form = VisitForm(posted(request), visit)
    form.initial["observer"] = visit.observer.code
    if "delete" in request.POST:
        with refusals_flashed(request):
            refuse_if_stale(request, form.stamp)
            visits.cancel(visit, request.user)
            messages.success(request, _("Deleted."))
        return redirect(back)
    if form.is_valid():
        with refusals_on(form):
            visits.assign(visit, request.user)
            messages.success(request, _("Saved."))
            return redirect(back)
    lead = f"{visit.assignment.teacher.name} · {section.course} · {section}"
    return form_page(request, form, _("Change the visit"), back, lead=lead, may_delete=True)


@allow(Can.ARRANGE_VISITS)
@term_page
def assign_peers(request: SignedInRequest, term: Term) -> HttpResponse:
    form = PeersForm(posted(request), request.scope)
    if form.is_valid():
        with refusals_on(form):
            added, short = visits.assign_peers(
                term, form.cleaned_data["department"], form.cleaned_data["each"], request.user, Random()
            )
            messages.success(request, _("Visits assigned: %(count)d.") % {"count": added})
            if short:
                messages.warning(
                    request, _("Visits for which no colleague was left: %(count)d.") % {"count": short}
                )
            return redirect(term_url("visits", term))
    lead = _(
        "Colleagues are drawn at random and share the load evenly. "
        "Nobody visits themselves, or someone who visits them. Earlier visits count."
    )
    return form_page(
        request, form, _("Assign peers in bulk"), term_url("visits", term), lead=lead, submit=_("Assign")
    )


def visits_tab(
    request: SignedInRequest,
    term: Term,
    name: object,
    table: type[Table],
    search: FilterSet,
    **context: object,
) -> HttpResponse:
    """One of the lists that share the Visits page."""
    context |= {**term_picker(term), "filter": search}
    return table_page(
        request, "evaluation/observations/visits.html", table(search.qs), context, export_as=name
    )


def _arrangeable(request: SignedInRequest) -> QuerySet[Visit]:
    return Visit.objects.filter(assignment__in=visits.arrangeable(request.user, request.scope))

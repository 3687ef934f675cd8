"""The office's pages for teachers' applications for review."""

import django_filters
import django_tables2 as tables
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus.models import Term
from campus.term_pages import term_page
from common.form_guards.stale import refuse_if_stale, stamp
from common.forms import posted, refusals_on
from common.web.tables import SearchFilter, Table, TagColumn
from evaluation.models import Application
from evaluation.observations import applications, visits
from evaluation.observations.forms import DecisionForm
from evaluation.observations.visit_views import visits_tab


class ApplicationFilter(django_filters.FilterSet):
    q = SearchFilter(
        "assignment__teacher__name",
        "assignment__section__code",
        "assignment__section__course__name",
        hint=_("Teacher, course or section"),
    )
    state = django_filters.ChoiceFilter(
        label=_("State"), choices=Application.State.choices, empty_label=_("All states")
    )


class ApplicationTable(Table):
    teacher = tables.Column(
        _("Teacher"), accessor="assignment__teacher__name", linkify=("application", [tables.A("pk")])
    )
    state = TagColumn(_("State"), accessor="state")
    course = tables.Column(_("Course"), accessor="assignment__section__course__name")
    section = tables.Column(_("Section"), accessor="assignment__section__code")
    submitted_at = tables.DateTimeColumn(verbose_name=_("Time"), format="Y-m-d H:i")


@allow(Can.ARRANGE_VISITS)
@term_page
def list_applications(request: SignedInRequest, term: Term) -> HttpResponse:
    rows = applications.decidable(request.user, request.scope).filter(assignment__section__term=term)
    rows = rows.select_related("assignment__teacher", "assignment__section__course")
    search = ApplicationFilter(request.GET, rows.order_by("-state", "submitted_at"))
    empty = _("No teacher has applied for review in this term.")
    return visits_tab(request, term, _("Applications"), ApplicationTable, search, empty=empty)


@allow(Can.ARRANGE_VISITS)
def show_application(request: SignedInRequest, application_id: int) -> HttpResponse:
    application = get_object_or_404(applications.decidable(request.user, request.scope), pk=application_id)
    form, seen = DecisionForm(posted(request)), stamp(application.submitted_at)
    if form.is_valid():
        with refusals_on(form):
            refuse_if_stale(request, seen)
            applications.decide(
                application, request.user, form.cleaned_data["answer"], approve="approve" in request.POST
            )
            return redirect("application", application_id)
    assigned = visits.with_state(application.assignment.visits.select_related("observer")).order_by("pk")
    context = {"application": application, "form": form, "visits": assigned, "stamp": seen}
    return render(request, "evaluation/observations/application.html", context)

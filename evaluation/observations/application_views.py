"""A teacher's page for one of their classes, and the office's side of applications for review."""

import django_filters
import django_tables2 as tables
from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus.models import Term
from campus.term_pages import term_page, term_picker
from common.form_guards.stale import refuse_if_stale, stamp
from common.forms import posted, refusals_on
from common.web.tables import SearchFilter, Table, TagColumn, table_page
from evaluation.ballots import boxes
from evaluation.models import Application
from evaluation.observations import applications, recording, visits
from evaluation.observations.forms import ApplicationForm, DecisionForm
from evaluation.rounds import progress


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


@allow(Can.TEACH)
def my_class(request: SignedInRequest, assignment_id: int) -> HttpResponse:
    assignment = get_object_or_404(
        request.user.assignments.select_related("section__course"), pk=assignment_id
    )
    form = ApplicationForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            applications.apply(assignment, form.cleaned_data["note"])
            messages.success(request, _("Your application is with the office."))
            return redirect("my-class", assignment_id)
    own = recording.while_open(recording.own_subjects(request.user)).filter(section=assignment.section_id)
    context = {
        "assignment": assignment,
        "form": form,
        "self_forms": own.select_related("part__questionnaire", "part__round").annotate(
            is_done=Exists(request.user.ratings.filter(subject=OuterRef("pk")))
        ),
        "self_assessment": applications.self_assessment_of(assignment),
        "application": Application.objects.filter(assignment=assignment).first(),
        # Visits are announced only to a teacher who asked for them, and never with the observer's name.
        "lessons": visits.pending(
            assignment.visits.filter(assignment__application__state=Application.State.APPROVED)
        )
        .exclude(day=None)
        .order_by("day"),
        "subjects": progress.counted(
            assignment.subjects.filter(box__in=boxes.taking_ballots())
        ).select_related("part__round"),
    }
    return render(request, "evaluation/observations/my_class.html", context)


@allow(Can.ARRANGE_VISITS)
@term_page
def list_applications(request: SignedInRequest, term: Term) -> HttpResponse:
    rows = applications.decidable(request.user, request.scope).filter(assignment__section__term=term)
    search = ApplicationFilter(
        request.GET,
        rows.select_related("assignment__teacher", "assignment__section__course").order_by(
            "-state", "submitted_at"
        ),
    )
    context = {
        **term_picker(term),
        "filter": search,
        "empty": _("No teacher has applied for review in this term."),
    }
    return table_page(
        request,
        "evaluation/observations/visits.html",
        ApplicationTable(search.qs),
        context,
        export_as=_("Applications"),
    )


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

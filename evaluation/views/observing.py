"""Pages for peers, experts and leaders."""

from datetime import date

import django_filters
import django_tables2 as tables
from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from common.errors import Refusal
from common.forms import posted
from common.queries import count_of
from common.tables import NumberColumn, SearchFilter, Table, table_page
from evaluation import answers, observations, rating_form
from evaluation.models import Round


class SubjectFilter(django_filters.FilterSet):
    q = SearchFilter(
        "assignment__teacher__name",
        "assignment__teacher__code",
        "section__course__name",
        "section__code",
        hint=_("Teacher, course or section"),
    )


class SubjectTable(Table):
    teacher = tables.Column(
        _("Teacher"), accessor="assignment__teacher__name", linkify=("observe", [tables.A("pk")])
    )
    course = tables.Column(_("Course"), accessor="section__course__name")
    party = tables.Column(_("Rating as"), accessor="part__party")
    section = tables.Column(_("Section"), accessor="section__code")
    schedule = tables.Column(_("When"), accessor="section__schedule")
    room = tables.Column(_("Room"), accessor="section__room")
    round = tables.Column(_("Round"), accessor="part__round__name")
    visits = NumberColumn(_("My visits"))


@allow(Can.OBSERVE)
def list_classes(request: SignedInRequest) -> HttpResponse:
    subjects = (
        observations.open_subjects_for(request.user)
        .select_related("assignment__teacher", "section__course", "part__round")
        .annotate(visits=count_of(request.user.ratings.all(), "subject"))
        .order_by("section__code", "pk")
    )
    search = SubjectFilter(request.GET, subjects)
    return table_page(
        request,
        "evaluation/classes.html",
        SubjectTable(search.qs),
        {"filter": search},
        export_as=_("Classes to observe"),
    )


@allow(Can.OBSERVE)
def observe(request: SignedInRequest, subject_id: int) -> HttpResponse:
    related = ("assignment__teacher", "section__course", "part__round", "part__questionnaire")
    subject = get_object_or_404(
        observations.subjects_for(request.user).select_related(*related), pk=subject_id
    )
    questionnaire, data, faults = subject.part.questionnaire, posted(request), {}
    if data is not None:
        try:
            form = rating_form.read(questionnaire, data)
            observations.record_visit(subject, request.user, _visit_date(data), questionnaire, form)
            messages.success(request, _("Your rating is in. Thank you."))
            return redirect("home")
        except Refusal as refusal:
            faults = answers.faults_in(refusal)
    elif subject.part.round.state != Round.State.OPEN:
        messages.warning(request, _("Rating has closed for this class."))
        return redirect("classes")
    today = timezone.localdate().isoformat()
    needs_overall = observations.needs_overall(subject.part.party)
    context = {
        "subject": subject,
        "today": today,
        "visited_on": request.POST.get("visited_on", today),
        "date_fault": faults.get("visited_on"),
        "questions": rating_form.html(questionnaire, data, faults, needs_overall=needs_overall),
        "faults": rating_form.summary(questionnaire, faults),
    }
    return render(request, "evaluation/observe.html", context)


def _visit_date(data: QueryDict) -> date:
    try:
        return forms.DateField().clean(data.get("visited_on"))
    except forms.ValidationError as error:
        raise answers.AnswerFaults({"visited_on": str(_("Give the date of your visit."))}) from error

"""Blended courses: a term's classes, and one class in full."""

from typing import Any

import django_filters
import django_tables2 as tables
from django.db.models import F, OuterRef, Subquery
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.access import Can, scope_of
from accounts.guards import SignedInRequest, allow
from campus import measures
from campus.models import Term
from campus.pages import term_page, term_picker, term_url
from common.rounding import round_half_up
from common.tables import NUMERIC, NumberColumn, ScoreColumn, SearchFilter, Table, table_page
from common.templatetags import figure
from evaluation.models import OBSERVERS, Party
from monitoring import blended, feedback
from nnmodel import cards, predictions
from nnmodel.views.predictions import ONE_LINE
from scoring import visibility
from scoring.models import ClassResult


class ClassFilter(django_filters.FilterSet):
    q = SearchFilter(
        "teacher__name", "teacher_code", "section_code", "course_name", hint=_("Teacher or course")
    )


class PartyColumn(NumberColumn):
    def __init__(self, party: Party) -> None:
        super().__init__(party.label, accessor="evidence", orderable=False, empty_values=())
        self.party = party

    def render(self, record: ClassResult) -> str:
        return figure(blended.party_score(record, self.party))

    def value(self, record: ClassResult) -> Any:
        return (score := blended.party_score(record, self.party)) and round_half_up(score)


class MeasureColumn(ScoreColumn):
    def __init__(self, name: str) -> None:
        super().__init__(measures.USUAL[name])
        self.attrs = {**NUMERIC, "th": {"class": "num measure"}}

    def render(self, value: Any) -> str:
        return figure(value, 1)

    def value(self, value: Any) -> Any:
        return round_half_up(value)


def _class_url(record: ClassResult) -> str:
    query = {"term": record.result_set.term.code, "version": record.result_set.version}
    return reverse("blended-class", args=[record.assignment_id], query=query)


class ClassTable(Table):
    course_name = tables.Column(_("Course"), linkify=_class_url, attrs=ONE_LINE)
    section_code = tables.Column(_("Section"), attrs=ONE_LINE)
    teacher_name = tables.Column(_("Teacher"), attrs=ONE_LINE)
    score = ScoreColumn(Party.STUDENT.label)
    peer, expert = PartyColumn(Party.PEER), PartyColumn(Party.EXPERT)
    attendance, online_hours, homework, discussion, quiz = map(MeasureColumn, measures.USUAL)
    predicted = ScoreColumn(_("Predicted"))


@allow(Can.SEE_OWN_OR_SCOPED_RESULTS)
@term_page
def list_classes(request: SignedInRequest, term: Term) -> HttpResponse:
    person = request.user
    versions = visibility.result_sets(person, term)
    if not versions and "term" not in request.GET and (published := visibility.last_published_term()):
        return redirect(term_url("blended", published))
    context = {
        **term_picker(term),
        "versions": versions,
        "may_import": scope_of(person, Can.IMPORT),
        "is_office": scope_of(person, Can.SEE_DRAFTS),
    }
    if not versions:
        return render(request, "monitoring/blended.html", context)
    if (result_set := visibility.choose(versions, request.GET.get("version"))) is None:
        raise Http404
    classes = blended.classes(person, result_set)
    rows = classes.annotate(
        teacher_name=F("teacher__name"), **{name: blended.measure(name) for name in measures.USUAL}
    )
    if sees_predictions := scope_of(person, Can.SEE_PREDICTIONS):
        own = predictions.visible_to(person, term).filter(assignment=OuterRef("assignment"))
        rows = rows.annotate(predicted=Subquery(own.values("predicted")))
    search = ClassFilter(request.GET, rows.order_by("section_code", "teacher_code"))
    table = ClassTable(search.qs, exclude=() if sees_predictions else ["predicted"])
    context |= {"result_set": result_set, "filter": search, "has_classes": classes.exists()}
    return table_page(request, "monitoring/blended.html", table, context, export_as=_("Blended courses"))


@allow(Can.SEE_OWN_OR_SCOPED_RESULTS)
@term_page
def show_class(request: SignedInRequest, term: Term, assignment_id: int) -> HttpResponse:
    person = request.user
    if (
        result_set := visibility.choose(visibility.result_sets(person, term), request.GET.get("version"))
    ) is None:
        raise Http404
    result = get_object_or_404(
        blended.classes(person, result_set).select_related("teacher"), assignment=assignment_id
    )
    context = {
        "term": term,
        "result_set": result_set,
        "result": result,
        "observers": [(party, score) for party in OBSERVERS if (score := blended.party_score(result, party))],
        "indicator_tables": feedback.indicator_tables(result.evidence),
        **blended.platform_context(term, [result]),
    }
    if scope_of(person, Can.SEE_PREDICTIONS) and (
        prediction := predictions.visible_to(person, term).filter(assignment=assignment_id).first()
    ):
        context |= {"prediction": prediction, "verdict": cards.verdict(prediction.model.validation)}
    return render(request, "monitoring/blended_class.html", context)

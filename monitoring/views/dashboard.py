"""The term dashboard: the office sees the draft and the predictions, leaders what is published."""

from typing import Any

import django_filters
import django_tables2 as tables
from django.db.models import Avg, Count, OuterRef, QuerySet, Subquery
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop, pgettext_lazy

from accounts.access import Can, scope_of
from accounts.guards import SignedInRequest, allow
from accounts.models import Department
from campus.models import Term
from campus.pages import term_page, term_picker, term_url
from common import audit, charts
from common.rounding import round_half_up
from common.sheets.writing import download
from common.tables import NumberColumn, ScoreColumn, SearchFilter, Table, TagColumn, table_page
from evaluation import progress, rounds
from evaluation.models import Party
from imports import headings
from monitoring import exports
from nnmodel import predictions
from nnmodel.models import Prediction
from scoring import distribution, freshness, visibility
from scoring.formulas.rules import WEIGHTED_PARTIES
from scoring.models import Band, ResultSet, TeacherResult

LOWEST_SHOWN = 5


class ResultFilter(django_filters.FilterSet):
    q = SearchFilter("teacher_name", "teacher_code", hint=_("Teacher's name or ID"))
    department = django_filters.ModelChoiceFilter(
        label=_("Department"),
        empty_label=_("All departments"),
        queryset=lambda request: Department.objects.filter(request.scope.q("pk")),
    )
    band = django_filters.ChoiceFilter(label=_("Band"), choices=Band.choices, empty_label=_("All bands"))
    missing = django_filters.ChoiceFilter(
        label=_("Missing party"),
        choices=[(party, Party(party).label) for party in WEIGHTED_PARTIES],
        empty_label=_("Missing party"),
        method=lambda rows, _name, party: rows.filter(**{party: None}),
    )


class ResultTable(Table):
    rank = NumberColumn(_("Rank"))
    teacher_name = tables.Column(_("Teacher"), linkify=lambda record, table: table.link(record))
    teacher_code = tables.Column(_("ID"))
    department_name = tables.Column(_("Department"))
    student = ScoreColumn(pgettext_lazy("party", "Students"))
    peer = ScoreColumn(pgettext_lazy("party", "Peers"))
    expert = ScoreColumn(pgettext_lazy("party", "Experts"))
    leader = ScoreColumn(pgettext_lazy("party", "Leaders"))
    adjustment = ScoreColumn(_("Adjustment"))
    total = ScoreColumn(_("Total"))
    band = TagColumn(_("Band"), accessor="band", order_by="total")
    predicted = ScoreColumn(_("Predicted"))
    # Only in downloads.
    best_rank = NumberColumn(_("Best plausible rank"), visible=False)
    worst_rank = NumberColumn(_("Worst plausible rank"), visible=False)

    def __init__(
        self, data: QuerySet[TeacherResult], term: Term, result_set: ResultSet, **options: Any
    ) -> None:
        super().__init__(data, **options)
        self.query = {"term": term.code, "version": result_set.version}

    def link(self, record: TeacherResult) -> str:
        return reverse("teacher-result", args=[record.teacher_id], query=self.query)

    def render_rank(self, record: TeacherResult, value: int) -> str:
        if record.best_rank == record.worst_rank:
            return str(value)
        return format_html(
            '{} <small class="muted">({}–{})</small>', value, record.best_rank, record.worst_rank
        )

    def value_rank(self, value: int) -> int:
        return value

    def value_predicted(self, value: Any) -> Any:
        return round_half_up(value)


@allow(Can.SEE_RESULTS)
@term_page
def dashboard(request: SignedInRequest, term: Term) -> HttpResponse:
    person = request.user
    versions = visibility.result_sets(person, term)
    is_office = scope_of(person, Can.SEE_DRAFTS)
    last_published = None if versions else visibility.last_published_term()
    if last_published and not is_office and "term" not in request.GET:
        return redirect(term_url("dashboard", last_published))
    context = {
        **term_picker(term),
        "versions": versions,
        "is_office": is_office,
        "last_published": last_published,
    }
    if is_office:
        predicted = predictions.visible_to(person, term)
        context |= {
            "rounds": progress.of_rounds(
                rounds.within(is_office).filter(term=term) & rounds.open_rounds(), is_office
            ),
            "lowest": predicted[:LOWEST_SHOWN],
            "may_publish": scope_of(person, Can.PUBLISH),
            "may_train": scope_of(person, Can.TRAIN_MODELS),
        }
    if not versions:
        return render(request, "monitoring/dashboard.html", context)

    result_set = chosen_version(request, versions)
    results = visibility.teachers(person, result_set)
    hidden = [] if visibility.sees_ranks(person, result_set) else ["rank", "best_rank", "worst_rank"]
    rows = results.defer("working")
    if is_office:
        rows = rows.annotate(predicted=_mean_prediction(predicted))
    search = ResultFilter(request.GET, rows, request=request)
    order = request.GET.get("sort") or "-total"
    table = ResultTable(
        search.qs, term, result_set, order_by=order, exclude=hidden if is_office else [*hidden, "predicted"]
    )
    context |= {
        "result_set": result_set,
        "filter": search,
        "own_is_hidden": bool(hidden),
        "quota_is_hidden": visibility.hidden_quota(person, result_set),
        "is_outdated": result_set.is_draft and freshness.last_known(result_set),
        "corrects": result_set.number != 1 and any(version.number for version in versions),
        **_summary(results),
    }
    return table_page(request, "monitoring/dashboard.html", table, context, export_as=f"{term} {result_set}")


@allow(Can.SEE_RESULTS)
@term_page
def download_section_scores(request: SignedInRequest, term: Term) -> HttpResponse:
    result_set = chosen_version(request, visibility.result_sets(request.user, term))
    sheet = exports.section_scores(result_set, visibility.classes(request.user, result_set))
    name = f"{term} section-scores {result_set.version}"
    audit.record(request.user, gettext_noop("Exported"), name)
    return download(name, headings.for_workbook("section-scores", sheet.headers), sheet.rows, "xlsx")


def chosen_version(request: SignedInRequest, versions: list[ResultSet]) -> ResultSet:
    if result_set := visibility.choose(versions, request.GET.get("version")):
        return result_set
    raise Http404


def _mean_prediction(predicted: QuerySet[Prediction]) -> Subquery:
    own = predicted.filter(assignment__teacher=OuterRef("teacher")).order_by()
    return Subquery(own.values("assignment__teacher").annotate(mean=Avg("predicted")).values("mean"))


def _summary(results: QuerySet[TeacherResult]) -> dict[str, Any]:
    rows = list(results.values_list("total", "band"))
    totals = [total for total, _band in rows if total is not None]
    counts = distribution.binned(totals)
    departments = results.exclude(total=None).values("department", "department_name")
    return {
        "teachers": len(rows),
        "scored": len(totals),
        "mean": sum(totals) / len(totals) if totals else None,
        "excellent": sum(band == Band.EXCELLENT for _total, band in rows),
        "failing": sum(band == Band.FAIL for _total, band in rows),
        "distribution": charts.columns(
            "; ".join(f"{label}: {count}" for label, count in counts.items()), counts
        ),
        "departments": departments.annotate(teachers=Count("pk"), mean=Avg("total")).order_by("-mean"),
    }

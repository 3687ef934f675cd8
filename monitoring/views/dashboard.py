"""The term dashboard: the office sees the draft and the predictions, leaders what is published."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.access import Can, Scope, scope_of
from accounts.guards import SignedInRequest, allow
from campus.models import Term
from campus.pages import term_page, term_url
from common import audit, charts
from common.charts import Point
from common.sheets.writing import download
from common.tables import table_page
from imports import headings
from monitoring import exports, overview, responses, stages
from monitoring.overview import Focus
from monitoring.views import ranking
from monitoring.views.focus import about, chosen_department, chosen_version, frame
from nnmodel import predictions
from scoring import freshness, visibility

LOWEST_SHOWN = 5


@allow(Can.SEE_RESULTS)
@term_page
def dashboard(request: SignedInRequest, term: Term) -> HttpResponse:
    person, department = request.user, chosen_department(request)
    versions = visibility.result_sets(person, term)
    context = frame(request, term, versions, department)
    is_office = context["is_office"]
    last_published = None if versions else visibility.last_published_term()
    if last_published and not is_office and "term" not in request.GET:
        return redirect(term_url("dashboard", last_published))
    result_set = chosen_version(request, versions) if versions else None
    scope = Scope(departments=frozenset([department.pk])) if department else request.scope
    is_published = any(version.number for version in versions)
    context |= {
        "last_published": last_published,
        "may_publish": scope_of(person, Can.PUBLISH),
        "may_train": scope_of(person, Can.TRAIN_MODELS),
        "response": _response(request, term, scope),
        **({} if is_published else stages.of_term(person, term, scope)),
        **overview.trend(person, term, result_set, department),
    }
    if result_set is None:
        if is_office and not department and context["stages"][0].is_done:
            context["lowest"] = predictions.visible_to(person, term)[:LOWEST_SHOWN]
        return render(request, "monitoring/dashboard.html", context)

    focus = Focus(person, result_set, department)
    context |= about(focus) | overview.summary(focus)
    rows, hidden = focus.teachers.defer("working"), [*ranking.RANKS] if context["own_is_hidden"] else []
    if is_office:
        rows = rows.annotate(predicted=ranking.mean_prediction(focus))
        context |= _predictions(focus)
    else:
        hidden.append("predicted")
    search = ranking.ResultFilter(request.GET, rows, request=request)
    table = ranking.ResultTable(
        search.qs, result_set, order_by=request.GET.get("sort") or "-total", exclude=hidden
    )
    if department:
        table.columns.hide("department_name")
        if not context["own_is_hidden"]:
            table.columns.show("department_rank")
    context |= {
        "filter": search,
        "is_outdated": result_set.is_draft and freshness.last_known(result_set),
        "corrects": result_set.number != 1 and is_published,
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


def _predictions(focus: Focus) -> dict[str, Any]:
    classes = focus.result_set.classes.filter(focus.is_predicted).order_by(overview.PREDICTED, "assignment")
    if not (lowest := list(classes.values_list("assignment", flat=True)[:LOWEST_SHOWN])):
        return {}
    return {
        "lowest": predictions.visible_to(focus.viewer, focus.result_set.term).filter(pk__in=lowest),
        "agreement": overview.against_predictions(focus),
    }


def _response(request: SignedInRequest, term: Term, scope: Scope) -> dict[str, Any] | None:
    rounds = responses.counted_rounds(term, scope)
    if not rounds:
        return None
    chosen = next((one for one in rounds if str(one.pk) == request.GET.get("round")), rounds[0])
    counts = responses.over_time(chosen, scope)
    points = [Point(f"{day.of:%m-%d}", day.percent) for day in counts["days"]]
    return counts | {"rounds": rounds, "chart": charts.line(_("Response over time"), points, is_percent=True)}

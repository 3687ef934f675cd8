"""Whom a correction changed, or a draft would."""

from typing import Any

import django_tables2 as tables
from django.http import HttpResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus.models import Term
from campus.term_pages import term_page
from common.web.tables import NumberColumn, ScoreColumn, Table, table_page
from reports.focus import chosen_version
from scoring.models import Band, ResultSet
from scoring.publication import changes, visibility
from scoring.publication.changes import Change

RANK_COLUMNS = [f"{when}_{rank}" for when in Change._fields for rank in changes.RANKS]


class ChangeTable(Table):
    teacher_name = tables.Column(_("Teacher"), linkify=lambda record: record["url"])
    teacher_code = tables.Column(_("Teacher's ID"))
    department_name = tables.Column(_("Department"))
    old_total = ScoreColumn(_("Total before"))
    new_total = ScoreColumn(_("Total after"))
    old_band = tables.Column(_("Band before"))
    new_band = tables.Column(_("Band after"))
    old_rank = NumberColumn(_("Rank before"))
    new_rank = NumberColumn(_("Rank after"))
    old_department_rank = NumberColumn(_("Department rank before"))
    new_department_rank = NumberColumn(_("Department rank after"))
    others = tables.Column(_("Other changes"), orderable=False, attrs={"td": {"class": "other-changes"}})


@allow(Can.SEE_RESULTS)
@term_page
def list_changes(request: SignedInRequest, term: Term) -> HttpResponse:
    versions = visibility.result_sets(request.user, term)
    result_set = chosen_version(request, versions)
    before = changes.predecessor(result_set)
    sees_ranks = all(visibility.sees_ranks(request.user, one) for one in (result_set, before) if one)
    found = (
        visibility.changes_in(request.user, result_set, changes.between(before, result_set)) if before else []
    )
    rows = [
        _row(change, result_set if "total" in change.new or not before else before)
        for change in sorted(found, key=lambda change: change.is_rank_only)
        if sees_ranks or not change.is_rank_only
    ]
    table = ChangeTable(rows, exclude=() if sees_ranks else RANK_COLUMNS)
    context = {"term": term, "versions": versions, "result_set": result_set, "before": before}
    context["reason"] = visibility.reason(request.user, result_set)
    name = f"{term} {result_set} {_('Who changed')}"
    return table_page(request, "reports/dashboards/changes.html", table, context, export_as=name)


def _row(change: Change, shown_in: ResultSet) -> dict[str, Any]:
    query = {"term": shown_in.term.code, "version": shown_in.version}
    row = {**change.who, "url": reverse("teacher-result", args=[change.who["teacher"]], query=query)}
    for when, figures in change._asdict().items():
        row |= {f"{when}_{key}": figures.get(key) for key in ("total", *changes.RANKS)}
        row[f"{when}_band"] = str(Band(figures["band"]).label) if figures.get("band") else ""
    return row | {"others": " · ".join(change.other_changes())}

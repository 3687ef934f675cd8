"""How well each questionnaire measured in a term."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus.models import Term
from campus.term_pages import term_page, term_picker
from common.web import downloads
from common.web.downloads import number
from common.web.templatetags import percent
from evaluation.questionnaires import versions as questionnaire_versions
from reports.focus import chosen_version
from scoring.formulas import reliability
from scoring.publication import visibility
from scoring.structures import QuestionnaireQuality


@allow(Can.SEE_DRAFTS)
@term_page
def show_quality(request: SignedInRequest, term: Term) -> HttpResponse:
    versions = visibility.result_sets(request.user, term)
    result_set = chosen_version(request, versions) if versions else None
    own_is_hidden = result_set and not visibility.sees_ranks(request.user, result_set)
    panels: list[dict[str, Any]] = [
        {
            "questionnaire": questionnaire_versions.by_id(figures.questionnaire),
            "reliability": _reliability_lines(figures),
            "agreement": [] if own_is_hidden else _agreement_lines(figures),
        }
        for figures in (result_set.quality if result_set else ())
    ]
    context = {
        **term_picker(term),
        "versions": versions,
        "result_set": result_set,
        "own_is_hidden": own_is_hidden,
        "panels": panels,
        "has_agreement": any(panel["agreement"] for panel in panels),
        "least_forms": reliability.LEAST_FORMS,
        "least_classes": reliability.LEAST_CLASSES,
    }
    tables = {
        f"{name}-{place}": iter(panel[name])
        for place, panel in enumerate(panels, 1)
        for name in ("reliability", "agreement")
    }
    download = downloads.requested(request, _("Reliability"), tables)
    return download or render(request, "reports/dashboards/rating_quality.html", context)


def _reliability_lines(figures: QuestionnaireQuality) -> list[Sequence[object]]:
    rows = [
        (row.label, row.forms, number(row.alpha, 2), number(percent(row.same_answer)))
        for row in figures.parties
    ]
    return [(_("Party"), _("Forms"), _("Cronbach's α"), _("Same answer throughout")), *rows]


def _agreement_lines(figures: QuestionnaireQuality) -> list[Sequence[object]]:
    headers = _("Agreement between parties"), _("Classes both rated"), _("Correlation"), _("Mean difference")
    rows = [
        (" − ".join(row.labels), row.classes, number(row.correlation, 2), number(row.lead, 1))
        for row in figures.agreement
        if row.classes
    ]
    return [headers, *rows] if rows else []

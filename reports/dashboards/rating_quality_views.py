"""How well each questionnaire measured in a term."""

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
from evaluation.questionnaires import versions as questionnaire_versions
from reports.focus import chosen_version
from scoring.formulas import reliability
from scoring.publication import visibility


@allow(Can.SEE_DRAFTS)
@term_page
def show_quality(request: SignedInRequest, term: Term) -> HttpResponse:
    versions = visibility.result_sets(request.user, term)
    result_set = chosen_version(request, versions) if versions else None
    own_is_hidden = result_set and not visibility.sees_ranks(request.user, result_set)
    panels = [
        {
            "questionnaire": questionnaire_versions.by_id(figures.questionnaire),
            "parties": figures.parties,
            "agreement": [row for row in figures.agreement if row.classes and not own_is_hidden],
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
    tables = {}
    for place, panel in enumerate(panels, 1):
        tables |= {
            f"reliability-{place}": _reliability_lines(panel),
            f"agreement-{place}": _agreement_lines(panel),
        }
    download = downloads.requested(request, _("Reliability"), tables)
    return download or render(request, "reports/dashboards/rating_quality.html", context)


def _reliability_lines(panel: dict[str, Any]) -> downloads.Lines:
    yield _("Party"), _("Forms"), _("Cronbach's α"), _("Same answer throughout")
    for row in panel["parties"]:
        same = number(row.same_answer, 1)
        yield row.label, row.forms, number(row.alpha, 2), f"{same}%" if same is not None else same


def _agreement_lines(panel: dict[str, Any]) -> downloads.Lines:
    if panel["agreement"]:
        yield _("Agreement between parties"), _("Classes both rated"), _("Correlation"), _("Mean difference")
    for row in panel["agreement"]:
        parties = " − ".join(row.labels)
        yield parties, row.classes, number(row.correlation, 2), number(row.lead, 1)

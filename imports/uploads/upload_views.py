"""The pages on which files are chosen."""

import hashlib
import json
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus import terms
from campus.marks import register
from campus.models import Section
from common.form_guards import stale
from common.sheets import limits
from evaluation.questionnaires import versions
from imports.catalogue import KINDS, Kind
from imports.models import PendingImport
from imports.upload import Upload
from imports.uploads import blank_sheets, pending, reports
from imports.uploads.forms import UploadForm
from imports.uploads.review_views import review_context
from scoring.rules import rule_files, rule_sets


@allow(Can.IMPORT)
def import_page(request: SignedInRequest) -> HttpResponse:
    kind = _kind(request.GET.get("kind") or "people")
    form = UploadForm(request, kind)
    context: dict[str, Any] = {"kinds": KINDS.values(), "kind": kind, "form": form}
    if form.is_valid() and kind.is_stored:
        return redirect(
            "import-review", pending.begin(request.user, kind.name, form.uploaded, form.options()).pk
        )
    if form.is_valid():
        context |= _without_storing(request, kind, form)
    context["needs_roster"] = kind.needs_term and terms.current() is None
    context["unfinished"] = _unfinished(request, kind)
    if kind.name == "ratings":
        context["questionnaires"] = versions.for_rounds()
    return render(request, "imports/uploads/page.html", context)


@allow(Can.OPEN_MARK_SHEETS)
def import_marks(request: SignedInRequest) -> HttpResponse:
    """For a teacher or a department's office: the marks of one of their sections, or of any of them."""
    kind, section = KINDS["marks"], _section(request)
    if section and "template" in request.GET:
        return blank_sheets.mark_sheet(section)
    if "template" in request.GET:
        return blank_sheets.sheet_template(kind)
    form = UploadForm(request, kind, section)
    if form.is_valid():
        started = pending.begin(request.user, kind.name, form.uploaded, form.options(), section)
        return redirect("import-review", started.pk)
    context = {
        "kind": kind,
        "form": form,
        "section": section,
        "unfinished": _unfinished(request, kind, section),
    }
    return render(request, "imports/uploads/marks.html", context)


@allow(Can.IMPORT)
def download_template(request: SignedInRequest, kind: str) -> HttpResponse:
    if kind == "rules":
        return rule_files.download(rule_sets.current().rules, "rules")
    if kind != "ratings":
        return blank_sheets.sheet_template(_kind(kind))
    name = request.GET.get("questionnaire", "")
    return blank_sheets.ratings_template(get_object_or_404(versions.latest_versions(), name=name))


def _without_storing(request: SignedInRequest, kind: Kind, form: UploadForm) -> dict[str, Any]:
    """The browser sends the files with each step. A digest shows that they are the ones that were previewed."""
    files, options = form.uploaded, form.options()
    digests = [hashlib.sha256(file.data).hexdigest() for file in files]
    digest = hashlib.sha256(json.dumps([digests, options], sort_keys=True).encode()).hexdigest()
    is_confirmed = "import" in request.POST and request.POST.get("previewed") == digest
    previewed = request.POST.get(stale.FIELD) if is_confirmed else None
    upload = Upload(files, request.user, dry_run=not is_confirmed, previewed=previewed, **options)
    with limits.within(limits.IN_REQUEST):
        report = reports.prepare(kind.name, upload)()
    return review_context(kind, report, options) | {"digest": digest}


def _unfinished(request: SignedInRequest, kind: Kind, section: Section | None = None) -> list[PendingImport]:
    mine = PendingImport.objects.filter(
        owner=request.user, kind=kind.name, section=section, files__isnull=False
    )
    return list(mine.distinct().order_by("-pk").only("created_at")[:3])


def _section(request: SignedInRequest) -> Section | None:
    if (number := request.GET.get("section")) is None:
        return None
    if not number.isdecimal() or len(number) > 18:
        raise Http404
    return get_object_or_404(register.sections_for(request.user).select_related("term", "course"), pk=number)


def _kind(name: str) -> Kind:
    if name not in KINDS:
        raise Http404
    return KINDS[name]

"""The page on which the office imports files."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus import terms
from common.forms import refusals_on
from evaluation import questionnaires
from imports import samples
from imports.catalogue import KINDS, Kind
from imports.forms import UploadForm
from imports.importing import import_file
from imports.upload import Upload


@allow(Can.IMPORT)
def import_page(request: SignedInRequest) -> HttpResponse:
    kind = _kind(request.GET.get("kind") or "people")
    form = UploadForm(request, kind)
    context: dict[str, Any] = {"kinds": KINDS.values(), "kind": kind, "form": form}
    if form.is_valid():
        options = dict(form.cleaned_data)
        file = options.pop("file")
        upload = Upload(file.read(), file.name, request.user, dry_run="import" not in request.POST, **options)
        with refusals_on(form):
            context.update(summary=import_file(kind.name, upload), filename=file.name, dry_run=upload.dry_run)
    context["needs_roster"] = kind.name in ("marks", "ratings") and terms.current() is None
    if kind.name == "ratings":
        context["questionnaires"] = questionnaires.latest_versions()
    return render(request, "imports/page.html", context)


@allow(Can.IMPORT)
def download_template(request: HttpRequest, kind: str) -> HttpResponse:
    if kind == "rules":
        return samples.rules_template()
    if kind != "ratings":
        return samples.sheet_template(_kind(kind))
    if (
        questionnaire := questionnaires.latest_versions()
        .filter(name=request.GET.get("questionnaire", ""))
        .first()
    ):
        return samples.ratings_template(questionnaire)
    raise Http404


def _kind(name: str) -> Kind:
    if name not in KINDS:
        raise Http404
    return KINDS[name]

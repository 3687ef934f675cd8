"""An upload's own page: its progress, its columns, its faults or its preview, and at last its outcome."""

from datetime import timedelta
from pathlib import PurePath
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from accounts.access import Can, scope_of
from accounts.guards import SignedInRequest, allow
from common import jobs
from common.form_guards import stale
from common.forms import posted
from common.models import Job
from common.sheets.cells import shorten
from common.sheets.limits import TooLarge
from common.sheets.writing import attachment
from imports.catalogue import KINDS, Kind
from imports.kinds.measures.fields import FURTHER
from imports.layout.names import IGNORE
from imports.models import PendingImport
from imports.records.headings import heading
from imports.uploads import pending, reports
from imports.uploads.forms import OptionsForm

_UNATTENDED_AFTER = timedelta(seconds=3 * jobs.HEARTBEAT_SECONDS)


@allow(Can.OPEN_MARK_SHEETS)
def review(request: SignedInRequest, pending_id: int) -> HttpResponse:
    upload = _own(request, pending_id)
    kind = KINDS[upload.kind]
    context: dict[str, Any] = {"pending": upload, "kind": kind, "start_again": _upload_page(request, upload)}
    if upload.job and upload.is_working:
        return render(request, "imports/uploads/progress.html", context | _progress(upload, upload.job))
    if HtmxDetails(request):
        return HttpResponseClientRefresh()
    form = OptionsForm(request.user, kind, upload.section, posted(request), initial=upload.options)
    if "discard" in request.POST:
        pending.discard(PendingImport.objects.filter(pk=upload.pk))
        return redirect(context["start_again"])
    if form.is_valid():
        if "import" in request.POST:
            previewed = request.POST.get(stale.FIELD, upload.report.get("stamp", ""))
            pending.confirm(
                upload, form.options(), previewed, remove_missing="remove_missing" in request.POST
            )
        else:
            pending.check(upload, form.options())
        return redirect("import-review", upload.pk)
    context |= {"form": form, **review_context(kind, upload.report, upload.options)}
    return render(request, "imports/uploads/review.html", context)


@allow(Can.OPEN_MARK_SHEETS)
def download_faults(request: SignedInRequest, pending_id: int) -> HttpResponse:
    upload = _own(request, pending_id)
    if not upload.report.get("faults"):
        raise Http404
    name = _("%(file)s with faults marked") % {"file": PurePath(upload.report["files"][0]).stem}
    try:
        return attachment(name, pending.with_faults_marked(upload), "xlsx")
    except TooLarge:
        messages.error(request, _("The file is too large for a marked copy. Correct the faults listed here."))
        return redirect("import-review", pending_id)


def review_context(kind: Kind, report: reports.Report, options: dict[str, Any]) -> dict[str, Any]:
    meanings = {
        field.key: heading(field) if field in kind.fields else shorten(f"{field.key} {field.meaning}")
        for field in kind.fields_with(options.get("questionnaire", ""))
    } | {IGNORE: _("Ignored")}
    return {
        "report": report,
        "fault_groups": reports.fault_groups(report),
        "has_open_questions": any(not question["answer"] for question in report.get("questions", ())),
        "columns": [
            column | {"meaning": meanings.get(column["key"], FURTHER)} for column in report.get("columns", ())
        ],
        "meanings": meanings.items(),
        "sheet": options.get("sheet", ""),
    }


def _progress(upload: PendingImport, job: Job) -> dict[str, Any]:
    is_queued = job.state == Job.State.QUEUED
    is_writing = pending.is_writing(upload)
    if is_writing:
        stage = _("Trying the changes out") if job.arguments["dry_run"] else _("Writing the records")
    else:
        stage = job.get_state_display() if is_queued else _("Reading and checking")
    return {
        "stage": stage,
        "is_writing": is_writing,
        "percent": int(100 * job.progress),
        "is_unattended": is_queued and timezone.now() - job.created_at > _UNATTENDED_AFTER,
    }


def _own(request: SignedInRequest, pending_id: int) -> PendingImport:
    upload = get_object_or_404(PendingImport.objects.select_related("job"), pk=pending_id, owner=request.user)
    if not pending.may_import(request.user, upload.kind):
        raise Http404
    return upload


def _upload_page(request: SignedInRequest, upload: PendingImport) -> str:
    if upload.section_id:
        return f"{reverse('import-marks')}?section={upload.section_id}"
    return (
        f"{reverse('imports')}?kind={upload.kind}"
        if scope_of(request.user, Can.IMPORT)
        else reverse("import-marks")
    )

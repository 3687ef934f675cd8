"""An upload's way through the page: stored, checked, confirmed and cleared away. A large one is a job."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Sum
from django.db.models.functions import Length
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.access import Can, scope_of
from accounts.models import Person
from accounts.notices import notices
from campus.models import Section
from common import jobs
from common.errors import Refusal
from common.sheets import limits
from common.sheets.marked_copy import marked_copy
from common.sheets.sheet import MEGABYTE
from imports.catalogue import KINDS
from imports.layout.files import sheets_by_file
from imports.models import PendingImport, StoredFile
from imports.upload import File, Upload
from imports.uploads import reports

JOB_KIND = "import-files"
MAX_BYTES_IN_REQUEST = 100_000
QUICK = limits.IN_REQUEST._replace(unpacked_bytes=5 * MEGABYTE, rows=20_000, cells=200_000)
KEPT_FOR = timedelta(days=1)
KEPT_PER_PERSON = 10


def may_import(person: Person, kind: str) -> bool:
    return person.is_active and bool(
        scope_of(person, Can.OPEN_MARK_SHEETS if kind == "marks" else Can.IMPORT)
    )


def begin(
    owner: Person, kind: str, files: Sequence[File], options: dict[str, Any], section: Section | None = None
) -> PendingImport:
    if not KINDS[kind].is_stored:
        raise ValueError(f"A file of {kind} must never be stored.")
    with transaction.atomic():
        older = PendingImport.objects.filter(owner=owner).order_by("-pk")[KEPT_PER_PERSON - 1 :]
        PendingImport.objects.filter(pk__in=[one.pk for one in older if not one.is_working]).delete()
        pending = PendingImport.objects.create(owner=owner, kind=kind, section=section)
        for file in files:
            for start in range(0, len(file.data) or 1, MEGABYTE):
                pending.files.create(
                    name=file.label, data=file.data[start : start + MEGABYTE], continues=start > 0
                )
    check(pending, options)
    return pending


def check(pending: PendingImport, options: dict[str, Any]) -> None:
    _start(pending, options, dry_run=True)


def confirm(pending: PendingImport, options: dict[str, Any], previewed: str, *, remove_missing: bool) -> None:
    """Import what the preview so stamped said. Other options, or changed records, get a new preview instead."""
    if options == pending.options and pending.report.get("is_sound"):
        _start(pending, options, dry_run=False, previewed=previewed, remove_missing=remove_missing)
    else:
        check(pending, options)


def run(attempt: jobs.Attempt) -> jobs.Store:
    """Carry out a check or an import in a worker."""
    arguments = dict(attempt.arguments)
    if (pending := PendingImport.objects.filter(pk=arguments.pop("pending")).first()) is None:
        raise Refusal(_("The upload is no longer kept. Choose the file again."))
    finish = _prepare(pending, report=attempt.report, **arguments)
    attempt.update(progress=1)
    return finish


def is_writing(pending: PendingImport) -> bool:
    """Progress counts the reading. The writing is one transaction, which shows nothing until it ends."""
    return pending.job is not None and pending.job.progress == 1


def with_faults_marked(pending: PendingImport) -> bytes:
    """One workbook with the sheets of all the files, so that it can be imported in their place."""
    with limits.within(limits.IN_REQUEST._replace(rows=100_000)):  # Rows cost less when only copied.
        limits.check_file_size(_size(pending))
        sheets = [sheet for sheets in sheets_by_file(_files(pending)) for sheet in sheets]
    return marked_copy(sheets, reports.faults_of(pending.report))


def clear_old() -> None:
    PendingImport.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()


def _start(pending: PendingImport, options: dict[str, Any], **how: Any) -> None:
    is_long = _is_long(pending)
    with transaction.atomic():
        # Of two clicks on one button, only the first finds the upload as it was.
        held = PendingImport.objects.select_for_update().filter(pk=pending.pk).first()
        if held is None or held.is_working or held.report.get("is_imported"):
            return
        pending.options, pending.report = options, {}
        pending.job = jobs.enqueue(JOB_KIND, pending=pending.pk, **how) if is_long else None
        pending.save()
    if not is_long:
        _prepare(pending, **how)()


def _size(pending: PendingImport) -> int:
    return pending.files.aggregate(size=Sum(Length("data")))["size"] or 0


def _is_long(pending: PendingImport) -> bool:
    """A small file may still unpack to a large table."""
    if _size(pending) > MAX_BYTES_IN_REQUEST:
        return True
    try:
        with limits.within(QUICK):
            sheets_by_file(_files(pending))
    except Refusal as refusal:
        return isinstance(refusal, limits.TooLarge)
    return False


def _prepare(pending: PendingImport, **how: Any) -> Callable[[], dict[str, Any]]:
    if not may_import(pending.owner, pending.kind):
        raise Refusal(_("You may no longer import this kind of file."))
    write = reports.prepare(pending.kind, Upload(_files(pending), pending.owner, **pending.options, **how))

    def finish() -> dict[str, Any]:
        report = write()
        PendingImport.objects.filter(pk=pending.pk).update(report=report)
        if report.get("is_imported"):
            StoredFile.objects.filter(pending=pending).delete()
            if pending.job_id:
                notices.send([pending.owner_id], gettext_noop("Your import has finished."))
        return {}

    return finish


def _files(pending: PendingImport) -> list[File]:
    files: list[tuple[str, list[bytes]]] = []
    for name, data, continues in pending.files.values_list("name", "data", "continues").iterator(10):
        if not continues:
            files.append((name, []))
        files[-1][1].append(bytes(data))
    return [File(name, b"".join(pieces)) for name, pieces in files]

"""Importing an upload, all or nothing, for the command, the pages and the API alike."""

from functools import partial

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from campus import terms
from common import audit, revisions
from common.errors import Refusal
from imports.catalogue import KINDS
from imports.layout.non_data_rows import OnlyExamples
from imports.upload import Summary, Upload, Write


class Outdated(Refusal):
    """The import would no longer do what its preview said. `preview` is what it would do now."""

    def __init__(self, preview: Summary) -> None:
        self.preview = preview
        super().__init__(
            _("The records have changed since the preview, so nothing was imported. Check this new preview.")
        )


def import_file(kind: str, upload: Upload) -> Summary:
    """Import all of a file, or refuse it and change nothing.

    The file is read and checked before the transaction begins, since the embedded database has one writer
    and students may be submitting. A dry run is the same work rolled back, so it cannot promise otherwise.
    """
    return prepare(kind, upload)()


def prepare(kind: str, upload: Upload) -> Write:
    """Read and check the files, and return the function that writes them."""
    if len(upload.files) > 1 and not KINDS[kind].takes_several_files:
        raise Refusal(_("This kind of file is imported one at a time."))
    try:
        return partial(_write, kind, upload, KINDS[kind].importer(upload).write)
    except OnlyExamples as notice:
        return partial(Summary, [], notice.reasons)


def _write(kind: str, upload: Upload, write: Write) -> Summary:
    try:
        with transaction.atomic():
            term = terms.find_or_create(upload.term) if "term" in KINDS[kind].options else None
            if term:
                terms.lock(term, is_change=False)  # The same file twice changes nothing.
            summary = write()
            if upload.previewed is not None and upload.previewed != summary.stamp:
                raise Outdated(summary.as_preview())
            if summary.has_changes:
                # A roster also changes people and courses, which all terms share.
                revisions.advance(term.pk if term and KINDS[kind].needs_term else None)
                _record(kind, upload, summary)
            transaction.set_rollback(upload.dry_run)
    except IntegrityError as error:
        raise Refusal(
            _("Someone changed the same records while this file was being read. Import it again.")
        ) from error
    return summary


def _record(kind: str, upload: Upload, summary: Summary) -> None:
    filename = ", ".join(file.label for file in upload.files)
    subject = [part for part in (KINDS[kind].label, summary.subject, filename) if part]
    audit.record(
        upload.actor,
        audit.Action.IMPORT_FILE,
        lambda: " · ".join(map(str, subject)),
        lambda: "; ".join(map(str, [*summary.counts, *summary.logged])),
    )

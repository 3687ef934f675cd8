"""Tables on their way to a worker. They go through the database, since processes share no disk."""

from collections.abc import Collection
from datetime import timedelta

from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone
from django.utils.translation import gettext as _

from common.errors import Refusal
from common.sheets.limits import check_file_size
from nnmodel.models import Upload

# Time enough to read the check of a table, and then start training on it.
KEPT_AFTER_CHECK = timedelta(hours=1)


def save(file: UploadedFile) -> int:
    """The same table keeps its id, so that a form that is sent twice is seen to ask for the same training."""
    check_file_size(file.size or 0)
    kept = {"keep_until": timezone.now() + KEPT_AFTER_CHECK}
    return Upload.objects.update_or_create(data=file.read(), defaults=kept)[0].pk


def release(upload_id: int | None) -> None:
    """Let it go as soon as its jobs are over."""
    Upload.objects.filter(pk=upload_id or 0).update(keep_until=timezone.now())


def read(upload_id: int | None) -> bytes:
    data = Upload.objects.filter(pk=upload_id or 0).values_list("data", flat=True).first()
    if data is None:
        raise Refusal(_("The file is no longer kept. Upload it again."))
    return bytes(data)


def delete_all_but(needed: Collection[int]) -> None:
    Upload.objects.filter(keep_until__lte=timezone.now()).exclude(pk__in=needed).delete()

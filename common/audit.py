"""The append-only audit log: who changed or took what, and who came in or was refused.

Administrators read it, and some of them teach. So it never holds answers, scores or what would reveal a result.
"""

from django.contrib.auth.base_user import AbstractBaseUser
from django.db.models import TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from common.models import AccessEntry, AuditEntry


class Access(TextChoices):
    SIGNED_IN = "signed-in", _("Signed in with a password")
    CAMPUS = "campus", _("Signed in with a campus account")
    FAILED = "failed", _("Failed to sign in")
    LOCKED_OUT = "locked-out", _("Was locked out")
    REFUSED = "refused", _("Was refused")
    THROTTLED = "throttled", _("Sent too many requests")
    ACTIVATED = "activated", _("Set a password with an activation code")
    RESET = "reset", _("Set a password with an emailed link")
    PASSWORD = "password", _("Changed their password")
    EMAIL = "email", _("Confirmed their email address")
    MADE_TOKEN = "made-token", _("Made an API token")
    REVOKED_TOKEN = "revoked-token", _("Revoked an API token")


def record(actor: AbstractBaseUser | None, action: str, subject: object = "", note: str = "") -> None:
    """`actor` is None for the command line; `action` is marked with gettext_noop and translated when shown."""
    AuditEntry.objects.create(actor=_id_of(actor), action=action, subject=str(subject), note=note)


def record_access(actor: AbstractBaseUser | None, action: Access, subject: str = "") -> None:
    """`actor` is None for a stranger. `subject` is never the caller's own text, so a flood adds a single row."""
    entry = AccessEntry(day=timezone.localdate(), actor=_id_of(actor), action=action, subject=subject)
    AccessEntry.objects.bulk_create([entry], ignore_conflicts=True)


def _id_of(actor: AbstractBaseUser | None) -> str:
    return actor.get_username() if actor else ""

"""The append-only record of who changed or took what. It never holds answers."""

from django.contrib.auth.base_user import AbstractBaseUser

from common.models import AuditEntry


def record(actor: AbstractBaseUser | None, action: str, subject: object = "", note: str = "") -> None:
    """`actor` is None for the command line; `action` is marked with gettext_noop and translated when shown."""
    AuditEntry.objects.create(
        actor=actor.get_username() if actor else "", action=action, subject=str(subject), note=note
    )

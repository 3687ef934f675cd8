"""Remembering how someone corrected the columns, for their next file."""

from collections.abc import Mapping
from typing import Any

from accounts.models import Person
from common.sheets.cells import fold
from imports.models import CorrectedColumns


def updated(owner: Person, kind: str, questionnaire: str, changes: Mapping[str, str]) -> dict[str, str]:
    """Keys by header, after `changes`. An empty key takes a correction back."""
    whose: dict[str, Any] = {"owner": owner, "kind": kind, "questionnaire": questionnaire}
    known = CorrectedColumns.objects.filter(**whose).values_list("keys", flat=True).first() or {}
    changes = {fold(header): key for header, key in changes.items()}
    keys = {header: key for header, key in {**known, **changes}.items() if key}
    if keys != known:
        CorrectedColumns.objects.update_or_create(defaults={"keys": keys}, **whose)
    return keys

"""A workbook's headers in the reader's language. Those of a kind that can be imported are read back as they are."""

from collections.abc import Sequence

from django.utils.translation import pgettext_lazy

from imports.catalogue import KINDS

_LABELS = {
    "term": pgettext_lazy("column", "Term"),
    "round": pgettext_lazy("column", "Round"),
    "section": pgettext_lazy("column", "Section"),
    "teacher_id": pgettext_lazy("column", "Teacher ID"),
    "teacher_name": pgettext_lazy("column", "Teacher name"),
    "student_id": pgettext_lazy("column", "Student ID"),
    "department": pgettext_lazy("column", "Department"),
    "party": pgettext_lazy("column", "Rated by"),
    "invited": pgettext_lazy("column", "Invited"),
    "submitted": pgettext_lazy("column", "Submitted"),
    "ballots": pgettext_lazy("column", "Ballots"),
    "score": pgettext_lazy("column", "Score"),
    "steadied": pgettext_lazy("column", "Steadied score"),
    "predicted": pgettext_lazy("column", "Predicted"),
    "low": pgettext_lazy("column", "Low"),
    "high": pgettext_lazy("column", "High"),
    "student": pgettext_lazy("column", "Students"),
    "peer": pgettext_lazy("column", "Peers"),
    "expert": pgettext_lazy("column", "Experts"),
    "leader": pgettext_lazy("column", "Leaders"),
    "evaluation": pgettext_lazy("column", "Evaluation"),
    "pass_rate": pgettext_lazy("column", "Pass rate"),
    "excellent_rate": pgettext_lazy("column", "Excellent rate"),
    "adjustment": pgettext_lazy("column", "Adjustment"),
    "total": pgettext_lazy("column", "Total"),
    "band": pgettext_lazy("column", "Band"),
    "rank": pgettext_lazy("column", "Rank"),
    "department_rank": pgettext_lazy("column", "Rank in department"),
    "status": pgettext_lazy("column", "Status"),
    "version": pgettext_lazy("column", "Version"),
}


def for_workbook(kind: str, keys: Sequence[str]) -> list[str]:
    """The headers of an export. A column that is not known here keeps its key."""
    labels = {field.key: field.heading for field in KINDS[kind].fields} if kind in KINDS else _LABELS
    return [str(labels.get(key, key)) for key in keys]

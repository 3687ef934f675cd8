"""Joining Django forms to rules that may refuse."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, QueryDict
from django_bootstrap5.renderers import FieldRenderer

from common.errors import Refusal


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data: None, for an unbound form, unless the request is a POST."""
    return request.POST if request.method == "POST" else None


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Show a refusal among the form's errors, keeping what was typed, and go on after the block."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(None, forms.ValidationError(refusal.reasons))


@contextmanager
def refusals_flashed(request: HttpRequest) -> Iterator[None]:
    """Show a refusal at the top of the next page, for actions that are a single button."""
    try:
        yield
    except Refusal as refusal:
        for reason in refusal.reasons:
            messages.error(request, reason)


class FaultsOnlyRenderer(FieldRenderer):
    """Marks a faulty field, and leaves the others without Bootstrap's green tick."""

    def get_server_side_validation_classes(self) -> str:
        return "is-invalid" if self.field_errors else ""


class DateTimeInput(forms.DateTimeInput):
    input_type = "datetime-local"

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__(attrs, format="%Y-%m-%dT%H:%M")

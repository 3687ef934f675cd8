"""Joining Django forms to rules that may refuse."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from django import forms
from django.contrib import messages
from django.http import HttpRequest, QueryDict
from django.utils import timezone
from django.utils.translation import gettext as _
from django_bootstrap5.renderers import FieldRenderer

from common.errors import Refusal

YEARS_AROUND_NOW = 20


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


def _check_year(value: date) -> None:
    """A mistyped year, such as 0027, overflows when it is converted between time zones."""
    if abs(value.year - timezone.now().year) > YEARS_AROUND_NOW:
        raise forms.ValidationError(_("Check the year."))


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    default_validators = [_check_year]


class MomentField(forms.DateTimeField):
    widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
    default_validators = [_check_year]

"""Joining Django forms to rules that may refuse."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django_bootstrap5.renderers import FieldRenderer

from common.errors import Refusal

YEARS_AROUND_NOW = 20


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data: None, for an unbound form, unless the request is a POST."""
    return request.POST if request.method == "POST" else None


def succeed(request: HttpRequest, message: object, to: Any, *args: object) -> HttpResponse:
    """Redirect, and say at the top of the next page what was done."""
    messages.success(request, str(message))
    return redirect(to, *args)


def confirm_sent(request: HttpRequest, text: object) -> None:
    """A success message that also tells static/js/drafts.js to forget this form's draft."""
    messages.success(request, str(text), extra_tags=request.path.replace("/", "_"))


def offer_choices(field: forms.Field, choices: Iterable[tuple[Any, Any]]) -> None:
    cast(forms.ChoiceField, field).choices = list(choices)


def chosen_ids(request: HttpRequest, name: str) -> list[int]:
    """The ids of the ticked checkboxes so named. A POST with none is refused."""
    if ids := [int(value) for value in request.POST.getlist(name) if is_id(value)]:
        return ids
    raise Refusal(_("Tick at least one row first."))


def is_id(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 19


def id_in(request: HttpRequest, name: str) -> int:
    """The id in the address's query, or 0, which nothing has."""
    return int(value) if is_id(value := request.GET.get(name, "")) else 0


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Show a refusal among the form's errors, keeping what was typed, and go on after the block."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(None, forms.ValidationError(refusal.reasons))


@contextmanager
def refusals_flashed(request: HttpRequest, success: object = "") -> Iterator[None]:
    """Show a refusal, or else `success`, at the top of the next page, for actions that are a single button."""
    try:
        yield
    except Refusal as refusal:
        for reason in refusal.reasons:
            messages.error(request, reason)
    else:
        messages.success(request, str(success))  # Django drops an empty message.


class FaultsOnlyRenderer(FieldRenderer):
    """Marks a faulty field, and leaves the others without Bootstrap's green tick."""

    def get_server_side_validation_classes(self) -> str:
        return "is-invalid" if self.field_errors else ""


def form_page(
    request: HttpRequest,
    form: forms.BaseForm,
    title: object,
    back: str,
    *,
    lead: object = "",
    submit: object = "",
    **more: object,
) -> HttpResponse:
    """A page that is only a form. `back` is the address that its Cancel link leads to."""
    context = {"form": form, "title": title, "back": back, "lead": lead, "submit": submit, **more}
    return render(request, "common/form_page.html", context)


class ChoiceHints(forms.TextInput):
    """A text field that offers `hints`, as (value, label), while it is typed in."""

    template_name = "common/choice_hints.html"
    hints: Iterable[tuple[str, str]] = ()

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        attrs = {**(attrs or {}), "list": f"{name}-hints", "autocomplete": "off"}
        return {**super().get_context(name, value, attrs), "hints": self.hints}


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

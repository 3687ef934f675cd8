"""The one page that adds, changes or deletes a section, a term, a club or the like."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from accounts.guards import SignedInRequest
from campus.sections import timetable
from common.form_guards.stale import refuse_if_stale
from common.forms import form_page, refusals_flashed, refusals_on, succeed


def record_page(
    request: SignedInRequest,
    form: Any,
    title_of_new: object,
    listing: str,
    page_of: Callable[[int], str] | None = None,
    lead: object = "",
) -> HttpResponse:
    """Saving leads to `page_of` the record's id where it has a page of its own, and else to `listing`.

    `form` is a model form with an `EditGuard`.
    """
    record = form.instance
    is_stored = record.pk is not None
    title = str(record) if is_stored else title_of_new  # Validation writes what was typed to the record.
    if is_stored and "delete" in request.POST:
        with refusals_flashed(request, success=_("Deleted.")):
            refuse_if_stale(request, form.stamp)
            timetable.delete(record, request.user)
        return redirect(listing)
    if form.is_valid():
        with refusals_on(form):
            timetable.save(record, request.user, form.changed_data)
            return succeed(request, _("Saved."), page_of(record.pk) if page_of else listing)
    back = page_of(record.pk) if page_of and is_stored else listing
    return form_page(request, form, title, back, lead=lead, may_delete=is_stored)

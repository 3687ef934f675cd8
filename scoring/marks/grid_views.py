"""A teacher's grid for entering marks."""

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus.marks import register
from campus.models import Enrolment, Section
from common import audit
from common.forms import refusals_on
from common.sheets.faults import first_lines
from scoring.marks.grid import GridForm, rows_in

# Each cell is posted with its earlier value, and Django takes 1,000 fields at most.
STUDENTS_PER_PAGE = 150


@allow(Can.OPEN_MARK_SHEETS)
def enter_marks(request: SignedInRequest, section_id: int) -> HttpResponse:
    section = get_object_or_404(register.sections_for(request.user), pk=section_id)
    enrolments = section.enrolments.select_related("student", "mark").order_by("student__code")
    page = Paginator(enrolments.filter(ended_at=None), STUDENTS_PER_PAGE).get_page(request.GET.get("page"))
    if request.method == "POST":
        with transaction.atomic():
            register.for_update([section_id])
            form = GridForm(request.POST, list(enrolments.filter(pk__in=rows_in(request.POST))))
            if form.is_valid():
                with refusals_on(form):
                    _save(request, section, form)
                    return _go_on(request, section, form, page)
    elif section.marks_state == Section.Marks.UNLOCKED:
        form = GridForm(None, list(page))
    else:
        return redirect("mark-sheet", section_id)
    return render(request, "scoring/marks/mark_grid.html", {"section": section, "form": form, "page": page})


def _save(request: SignedInRequest, section: Section, form: GridForm) -> None:
    register.store(form.changed_marks, [section.pk])
    if count := len(form.changed_marks):
        audit.record(request.user, audit.Action.ENTER_MARKS, f"{section.term} {section}", str(count))
    messages.success(request, _("Saved."))
    for text, students in (
        (
            _("The old total no longer fitted the marks, so it is now computed from them: %(names)s."),
            form.cleared,
        ),
        (_("The registrar's total still stands. Clear it to have it computed: %(names)s."), form.standing),
    ):
        if students:
            messages.warning(request, text % {"names": ", ".join(first_lines(students))})


def _go_on(request: SignedInRequest, section: Section, form: GridForm, page: Page[Enrolment]) -> HttpResponse:
    if set(page) - set(form.enrolments):
        messages.warning(
            request, _("The class has changed, and this page now has students that it did not show.")
        )
        return redirect(f"{request.path}?page={page.number}")
    if page.has_next():
        return redirect(f"{request.path}?page={page.next_page_number()}")
    return redirect("mark-sheet", section.pk)

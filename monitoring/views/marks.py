"""A teacher's grid for entering marks, and a student's own marks."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus import marks
from campus.models import Enrolment, Mark, Section, Term
from campus.pages import term_page, term_picker
from common import audit
from common.errors import Refusal
from common.forms import posted, refusals_on
from imports.kinds.mark_cells import parse_mark
from monitoring import own_marks
from scoring import rule_sets
from scoring.student_working import explain

CELLS = ("coursework", "exam", "total")
# Each cell is posted with its earlier value, and Django takes 1,000 fields at most.
STUDENTS_PER_PAGE = 150


class MarkField(forms.CharField):
    def clean(self, value: Any) -> str:
        try:
            return parse_mark(text) if (text := super().clean(value)) else ""
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal


class GridForm(forms.Form):
    """Only the cells that were changed are stored, so two co-teachers can fill in the same grid."""

    def __init__(self, data: Any, enrolments: list[Enrolment]) -> None:
        super().__init__(data)
        self.enrolments = enrolments
        for enrolment in enrolments:
            for cell, heading in zip(
                CELLS, (_("Coursework"), _("Exam"), _("The registrar's total")), strict=True
            ):
                label, stored = (
                    f"{enrolment.student} {heading}",
                    getattr(getattr(enrolment, "mark", None), cell, ""),
                )
                widget = forms.TextInput(
                    {"class": "form-control grid-input", "aria-label": label, "autocomplete": "off"}
                )
                self.fields[f"{cell}-{enrolment.pk}"] = MarkField(
                    label=label,
                    initial=stored,
                    required=False,
                    max_length=20,
                    show_hidden_initial=True,
                    widget=widget,
                )

    def rows(self) -> list[tuple[Enrolment, list[forms.BoundField]]]:
        return [(one, [self[f"{cell}-{one.pk}"] for cell in CELLS]) for one in self.enrolments]

    def changed_marks(self) -> list[Mark]:
        changed, names = [], set(self.changed_data)
        for enrolment in self.enrolments:
            cells = {
                cell: self.cleaned_data[name] for cell in CELLS if (name := f"{cell}-{enrolment.pk}") in names
            }
            if cells:
                mark = getattr(enrolment, "mark", Mark())
                changed.append(
                    Mark(enrolment=enrolment, **{**{cell: getattr(mark, cell) for cell in CELLS}, **cells})
                )
        return changed


@allow(Can.OPEN_MARK_SHEETS)
def enter_marks(request: SignedInRequest, section_id: int) -> HttpResponse:
    section = get_object_or_404(marks.sections_for(request.user), pk=section_id)
    if section.marks_state != Section.Marks.OPEN and request.method != "POST":
        return redirect("mark-sheet", section_id)
    enrolments = (
        section.enrolments.filter(ended_at=None).select_related("student", "mark").order_by("student__code")
    )
    page = Paginator(enrolments, STUDENTS_PER_PAGE).get_page(request.GET.get("page"))
    form = GridForm(posted(request), list(page))
    if form.is_valid():
        with refusals_on(form), transaction.atomic():
            changed = form.changed_marks()
            if faults := [
                f"{mark.enrolment.student}: {fault}" for mark in changed if (fault := marks.ambiguity(mark))
            ]:
                raise Refusal(*faults)
            marks.store(changed, [section_id])
            audit.record(
                request.user, gettext_noop("Entered marks"), f"{section.term} {section}", str(len(changed))
            )
            messages.success(request, _("Saved."))
            return (
                redirect(f"{request.path}?page={page.next_page_number()}")
                if page.has_next()
                else redirect("mark-sheet", section_id)
            )
    return render(request, "monitoring/mark_grid.html", {"section": section, "form": form, "page": page})


@allow(Can.STUDY)
@term_page
def my_marks(request: SignedInRequest, term: Term) -> HttpResponse:
    rows = []
    for enrolment, is_shown in own_marks.of_student(request.user, term):
        row: dict[str, Any] = {"section": enrolment.section, "is_shown": is_shown}
        if is_shown and (mark := getattr(enrolment, "mark", None)):
            row["working"] = explain(mark, rule_sets.for_section(enrolment.section))
        rows.append(row)
    return render(request, "monitoring/my_marks.html", {**term_picker(term), "rows": rows})

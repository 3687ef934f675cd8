"""Adding a teacher to a section. It is here and not in `campus` because open rounds must take them in."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus.sections import timetable
from campus.sections.forms import TeacherForm
from campus.sections.views import in_scope
from common.forms import form_page, posted, refusals_on
from evaluation.rounds import lifecycle


@allow(Can.EDIT_SECTIONS)
def add_teacher(request: SignedInRequest, section_id: int) -> HttpResponse:
    section, form = in_scope(request, section_id), TeacherForm(posted(request))
    if form.is_valid():
        with refusals_on(form), transaction.atomic():
            timetable.add_teacher(section, form.cleaned_data["teacher"], request.user)
            lifecycle.cover_new_assignments()
            messages.success(request, _("Saved."))
            return redirect("section", section_id)
    return form_page(
        request,
        form,
        _("Add a teacher"),
        reverse("section", args=[section_id]),
        lead=f"{section.course} · {section}",
    )

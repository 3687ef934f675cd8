"""One search for teachers, courses and classes."""

import django_tables2 as tables
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from common.tables import Table, table_page
from monitoring import search

LONGEST_SEARCH = 200  # No name or code is longer.


class FoundTable(Table):
    section = tables.Column(
        _("Section"), accessor="section__code", linkify=("class-result", [tables.A("pk")])
    )
    course = tables.Column(_("Course"), accessor="section__course__name")
    teacher = tables.Column(_("Teacher"), accessor="teacher__name")
    department = tables.Column(_("Department"), accessor="section__department__name")
    term = tables.Column(_("Term"), accessor="section__term__code")


@allow(Can.SEE_RESULTS)
def find(request: SignedInRequest) -> HttpResponse:
    text = request.GET.get("q", "").strip()[:LONGEST_SEARCH]
    if not text:
        return render(request, "monitoring/search.html")
    teachers, courses = (
        search.teachers(request.user, request.scope, text),
        search.courses(request.scope, text),
    )
    context = {
        "text": text,
        "teachers": teachers[: search.MOST_NAMES],
        "courses": courses[: search.MOST_NAMES],
        "has_more": max(len(teachers), len(courses)) > search.MOST_NAMES,
    }
    classes = search.classes(request.scope, text)
    table = FoundTable(
        classes.select_related("section__course", "section__department", "section__term", "teacher")
    )
    return table_page(request, "monitoring/search.html", table, context, export_as=_("Classes"))

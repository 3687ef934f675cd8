"""One search for teachers, courses and classes."""

import django_tables2 as tables
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from common.tables import Table, table_page
from monitoring.results import search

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
    found = search.find(request.user, request.scope, text)
    table = FoundTable(
        found.classes.select_related("section__course", "section__department", "section__term", "teacher")
    )
    return table_page(
        request, "monitoring/search.html", table, {"text": text, **found._asdict()}, export_as=_("Classes")
    )

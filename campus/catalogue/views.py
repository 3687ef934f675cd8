"""The college's terms, departments, courses and programmes: one list page and one form page serve all."""

from typing import Any, NamedTuple

import django_filters
import django_tables2 as tables
from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus.catalogue.forms import CourseForm, DepartmentForm, ProgrammeForm, TermForm
from campus.catalogue.record_page import record_page
from common.forms import posted
from common.web.tables import SearchFilter, Table, table_page


class Listing(NamedTuple):
    title: Any
    add: Any
    form: type[forms.ModelForm[Any]]
    searched: tuple[str, ...]
    empty: Any = _("There are none yet. Add one here, or import a roster, which creates them all.")


LISTINGS = {
    "terms": Listing(_("Terms"), _("Add a term"), TermForm, ("code",)),
    "departments": Listing(_("Departments"), _("Add a department"), DepartmentForm, ("name",)),
    "courses": Listing(_("Courses"), _("Add a course"), CourseForm, ("code", "name")),
    "programmes": Listing(
        _("Programmes"),
        _("Add a programme"),
        ProgrammeForm,
        ("name",),
        _("There are none yet. Add the programmes that graduates and employers will be asked about."),
    ),
}


@allow(Can.EDIT_COLLEGE)
def list_records(request: SignedInRequest, kind: str) -> HttpResponse:
    listing = LISTINGS[kind]
    model, (first, *others) = listing.form.Meta.model, listing.form.base_fields
    search = django_filters.FilterSet(request.GET, model._default_manager.select_related().order_by(first))
    search.filters["q"] = SearchFilter(*listing.searched, hint=_("Search"))
    columns = [
        (first, tables.Column(linkify=(f"edit-{kind}", [tables.A("pk")]))),
        *((name, tables.Column()) for name in others),
    ]
    context = {"listing": listing, "new_url": reverse(f"new-{kind}"), "filter": search, "edits_college": True}
    return table_page(
        request,
        "campus/catalogue/catalogue.html",
        Table(search.qs, extra_columns=columns),
        context,
        export_as=listing.title,
    )


@allow(Can.EDIT_COLLEGE)
def edit_record(request: SignedInRequest, kind: str, record_id: int | None = None) -> HttpResponse:
    listing = LISTINGS[kind]
    record = get_object_or_404(listing.form.Meta.model, pk=record_id) if record_id is not None else None
    return record_page(request, listing.form(posted(request), instance=record), listing.add, reverse(kind))

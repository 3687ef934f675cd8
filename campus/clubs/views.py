"""Keeping clubs and their members by hand."""

import django_tables2 as tables
from django import forms
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from campus.catalogue.views import record_page
from campus.clubs import membership
from campus.models import Club, Membership
from campus.sections.forms import StudentsForm
from campus.sections.timetable import IN_USE
from common.form_guards.stale import EditGuard
from common.forms import chosen_ids, form_page, posted, refusals_flashed, refusals_on, succeed
from common.queries import count_of
from common.web.tables import NumberColumn, SearchFilter, Table, table_page


class ClubForm(EditGuard, forms.ModelForm[Club]):
    class Meta:
        model = Club
        fields = ["name", "department", "is_active"]
        error_messages = {"name": {"unique": IN_USE}}
        help_texts = {
            "department": _(
                "Its leaders see the club's results. Leave it empty for a club of the whole college."
            )
        }


class ClubTable(Table):
    export_as = _("Clubs")
    search = SearchFilter("name", "department__name", hint=_("Club or department"))
    name = tables.Column(_("Club"), linkify=("club", [tables.A("pk")]))
    department = tables.Column(_("Department"), accessor="department__name")
    members = NumberColumn(_("Members"))
    is_active = tables.Column(_("Takes part in reviews"))

    def render_is_active(self, value: bool) -> object:
        return _("Yes") if value else _("No")


class MemberTable(Table):
    code = tables.Column(_("ID"), accessor="student__code")
    name = tables.Column(accessor="student__name")
    class_name = tables.Column(_("Class"), accessor="student__class_name")

    def render_code(self, record: Membership, value: str) -> str:
        tick = '<input class="form-check-input" type="checkbox" form="members" name="member" value="{}">'
        return format_html(f'<label class="d-flex gap-2">{tick}{{}}</label>', record.pk, value)

    def value_code(self, value: str) -> str:
        return value


@allow(Can.EDIT_COLLEGE)
def list_clubs(request: SignedInRequest) -> HttpResponse:
    listed = Club.objects.select_related("department").annotate(
        members=count_of(membership.members(), "club")
    )
    return table_page(request, "campus/clubs/clubs.html", ClubTable(listed.order_by("-is_active", "name")))


@allow(Can.EDIT_COLLEGE)
def edit_club(request: SignedInRequest, club_id: int | None = None) -> HttpResponse:
    club = None if club_id is None else get_object_or_404(Club, pk=club_id)
    form = ClubForm(posted(request), instance=club)
    return record_page(request, form, _("Add a club"), reverse("clubs"), "club")


@allow(Can.EDIT_COLLEGE)
def show_club(request: SignedInRequest, club_id: int) -> HttpResponse:
    club = get_object_or_404(Club, pk=club_id)
    if request.method == "POST":
        with refusals_flashed(request, success=_("Saved.")):
            membership.remove_members(club, chosen_ids(request, "member"), request.user)
        return redirect("club", club_id)
    members = membership.members().filter(club=club).select_related("student").order_by("student__code")
    return table_page(request, "campus/clubs/club.html", MemberTable(members), {"club": club}, export_as=club)


@allow(Can.EDIT_COLLEGE)
def add_members(request: SignedInRequest, club_id: int) -> HttpResponse:
    club, form = get_object_or_404(Club, pk=club_id), StudentsForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            membership.add_members(club, form.cleaned_data["students"], request.user)
            return succeed(request, _("Saved."), "club", club_id)
    return form_page(request, form, _("Add members"), reverse("club", args=[club_id]), lead=club)

"""Pages on which administrators manage people and roles, and activation codes are issued."""

import django_filters
import django_tables2 as tables
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django.views.decorators.http import require_POST

from accounts.access import Can, Scope, scope_of
from accounts.api import tokens
from accounts.guards import SignedInRequest, allow
from accounts.models import ApiToken, Department, Person, Role
from accounts.people import editing
from accounts.people.forms import CodesForm, PersonForm, RoleForm
from accounts.sign_in import activation
from common.forms import posted, refusals_flashed, refusals_on
from common.sheets.writing import download
from common.web.addresses import absolute_url, is_known_to_others, qr_svg
from common.web.tables import SearchFilter, Table, table_page


class PeopleFilter(django_filters.FilterSet):
    q = SearchFilter("code", "name", "class_name", hint=_("ID, name or class"))
    kind = django_filters.ChoiceFilter(choices=Person.Kind.choices, empty_label=_("Everyone"))
    department = django_filters.ModelChoiceFilter(
        queryset=Department.objects.all(), empty_label=_("All departments")
    )


class PeopleTable(Table):
    code = tables.Column(_("ID"))
    name = tables.Column(pgettext_lazy("person", "Name"), linkify=("person", [tables.A("pk")]))
    kind = tables.Column(pgettext_lazy("person", "Kind"))
    department = tables.Column(_("Department"), accessor="department__name")
    class_name = tables.Column(_("Class"))
    roles = tables.Column(_("Roles"), orderable=False)
    account = tables.Column(_("Account"), accessor="pk", orderable=False)

    def render_roles(self, record: Person) -> str:
        return ", ".join(map(str, record.roles.all()))

    def render_account(self, record: Person) -> str:
        if not record.is_active:
            return str(_("Deactivated"))
        return str(_("Activated") if record.has_usable_password() else _("Not activated"))


@allow(Can.EDIT_PEOPLE)
def list_people(request: SignedInRequest) -> HttpResponse:
    everyone = Person.objects.select_related("department").prefetch_related("roles__department")
    search = PeopleFilter(request.GET, everyone.order_by("kind", "code"))
    return table_page(
        request,
        "accounts/people/people.html",
        PeopleTable(search.qs),
        {"filter": search},
        export_as=_("People"),
    )


@allow(Can.EDIT_PEOPLE)
def edit_person(request: SignedInRequest, person_id: int | None = None) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id) if person_id is not None else None
    heading = str(person or _("Add a person"))
    manages_accounts = bool(scope_of(request.user, Can.MANAGE_PEOPLE))
    form = PersonForm(posted(request), person, manages_accounts=manages_accounts)
    if form.is_valid():
        with refusals_on(form):
            editing.save(form.instance, request.user, form.changed_data, form.changes())
            messages.success(request, _("Saved."))
            return redirect("person", form.instance.pk)
    context = {
        "form": form,
        "person": person,
        "heading": heading,
        "role_form": manages_accounts and RoleForm(),
        "has_outdated_code": person and activation.has_outdated_code(person),
    }
    return render(request, "accounts/people/person.html", context)


@allow(Can.MANAGE_PEOPLE)
@require_POST
def grant_role(request: SignedInRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id)
    form = RoleForm(request.POST)
    if form.is_valid():
        with refusals_flashed(request):
            editing.grant(person, form.cleaned_data["role"], form.cleaned_data["scope"], request.user)
    else:
        messages.error(request, _("Choose a role and its scope."))
    return redirect("person", person_id)


@allow(Can.MANAGE_PEOPLE)
@require_POST
def revoke_role(request: SignedInRequest, role_id: int) -> HttpResponse:
    role = get_object_or_404(Role, pk=role_id)
    with refusals_flashed(request):
        editing.revoke(role, request.user)
    return redirect("person", role.person_id)


@allow(Can.MANAGE_PEOPLE)
@require_POST
def revoke_token(request: SignedInRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=token_id)
    tokens.revoke(token, request.user)
    messages.success(request, _("The token is revoked."))
    return redirect("person", token.person_id)


@allow(Can.MANAGE_PEOPLE)
@require_POST
def issue_one_code(request: SignedInRequest, person_id: int) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id, is_active=True)
    return _slips(request, activation.issue([person], request.user))


@allow(Can.ISSUE_CODES)
def issue_codes(request: SignedInRequest) -> HttpResponse:
    waiting = activation.awaiting_activation(request.user)
    without_code = activation.without_code(waiting)
    form = CodesForm(posted(request), waiting)
    if form.is_valid():
        choices = form.cleaned_data
        chosen = waiting if choices.pop("replace") else without_code
        if department := choices.pop("department"):
            chosen = chosen.filter(activation.belonging_to(Scope(departments=frozenset([department.pk]))))
        chosen = chosen.filter(**{field: value for field, value in choices.items() if value})
        if recipients := list(chosen.select_related("department").order_by("class_name", "code")):
            codes = activation.issue(recipients, request.user)
            return _spreadsheet(codes) if "spreadsheet" in request.POST else _slips(request, codes)
        form.add_error(None, _("Nobody in this group is waiting for a code."))
    context = {
        "form": form,
        "waiting": waiting.count(),
        "without_code": without_code.count(),
        "has_address": is_known_to_others(request),
    }
    return render(request, "accounts/people/codes.html", context)


def _slips(request: SignedInRequest, codes: list[tuple[Person, str]]) -> HttpResponse:
    context: dict[str, object] = {"codes": codes, "expires_at": timezone.now() + activation.LIFETIME}
    if is_known_to_others(request):
        address = absolute_url(request, reverse("activate"))
        context |= {"address": address, "qr_code": qr_svg(address)}
    return render(request, "accounts/people/slips.html", context)


def _spreadsheet(codes: list[tuple[Person, str]]) -> HttpResponse:
    headers = [_("ID"), pgettext_lazy("person", "Name"), _("Department"), _("Class"), _("Activation code")]
    rows = [[who.code, who.name, str(who.department or ""), who.class_name, code] for who, code in codes]
    return download(str(_("Activation codes")), [str(header) for header in headers], rows, "xlsx")

"""Pages on which the office issues activation codes, as slips to print or as a spreadsheet."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from accounts.access import Can, Scope
from accounts.guards import SignedInRequest, allow, allow_post
from accounts.models import Department, Person
from accounts.sign_in import activation
from common.forms import offer_choices, posted
from common.sheets.writing import download
from common.web.addresses import absolute_url, is_known_to_others, qr_svg


class CodesForm(forms.Form):
    kind = forms.ChoiceField(
        label=_("For"), choices=[("", _("Everyone")), *Person.Kind.choices], required=False
    )
    department = forms.ModelChoiceField(
        Department.objects.all(), label=_("Department"), required=False, empty_label=_("All departments")
    )
    class_name = forms.ChoiceField(label=_("Class"), required=False)
    replace = forms.BooleanField(
        label=_("Also replace codes that were issued and are still unused"), required=False
    )

    def __init__(self, data: Any, waiting: QuerySet[Person]) -> None:
        super().__init__(data)
        classes = waiting.exclude(class_name="").order_by("class_name").values_list("class_name", flat=True)
        offer_choices(
            self.fields["class_name"], [("", _("All classes")), *((n, n) for n in classes.distinct())]
        )


@allow_post(Can.MANAGE_PEOPLE)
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
    return render(request, "accounts/sign_in/codes.html", context)


def _slips(request: SignedInRequest, codes: list[tuple[Person, str]]) -> HttpResponse:
    context: dict[str, object] = {"codes": codes, "expires_at": timezone.now() + activation.LIFETIME}
    if is_known_to_others(request):
        address = absolute_url(request, reverse("activate"))
        context |= {"address": address, "qr_code": qr_svg(address)}
    return render(request, "accounts/sign_in/slips.html", context)


def _spreadsheet(codes: list[tuple[Person, str]]) -> HttpResponse:
    headers = [_("ID"), pgettext_lazy("person", "Name"), _("Department"), _("Class"), _("Activation code")]
    rows = [[who.code, who.name, str(who.department or ""), who.class_name, code] for who, code in codes]
    return download(str(_("Activation codes")), [str(header) for header in headers], rows, "xlsx")

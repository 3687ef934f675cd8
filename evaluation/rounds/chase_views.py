"""Pages for chasing students who have yet to respond."""

from decimal import Decimal

import django_filters
import django_tables2 as tables
from django.http import HttpResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from accounts.access import Can
from accounts.guards import SignedInRequest, allow, allow_post
from accounts.models import Person
from common.forms import succeed
from common.rounding import round_half_up
from common.web.tables import NUMERIC, NumberColumn, SearchFilter, Table, table_page
from evaluation.rounds import chasing


class ChaseFilter(django_filters.FilterSet):
    q = SearchFilter("code", "name", "class_name", hint=_("ID, name or class"))


class ChaseTable(Table):
    export_as = _("Yet to respond")
    class_name = tables.Column(_("Class"), order_by=["class_name", "code"])
    code = tables.Column(_("ID"))
    name = tables.Column(pgettext_lazy("person", "Name"), order_by=["name", "code"])
    missing = tables.Column(_("Still to rate"), attrs=NUMERIC, order_by=["missing", "code"])


class ClassTable(Table):
    of = tables.Column(_("Class"), linkify=lambda value: reverse("chase", query={"q": value}))
    done = NumberColumn(_("Submitted"))
    due = NumberColumn(_("Asked for"))
    percent = NumberColumn("%")

    def render_percent(self, value: float) -> Decimal:
        return round_half_up(value, 1)


@allow(Can.SEE_PROGRESS)
def chase(request: SignedInRequest) -> HttpResponse:
    search = ChaseFilter(request.GET, Person.objects.order_by("class_name", "code"))
    table = ChaseTable(chasing.not_yet_responded(request.user, request.scope, search.qs))
    return table_page(request, "evaluation/rounds/chase.html", table, {"filter": search})


@allow(Can.SEE_PROGRESS)
def by_class(request: SignedInRequest) -> HttpResponse:
    table = ClassTable(chasing.by_class(request.user, request.scope))
    return table_page(request, "evaluation/rounds/chase.html", table, export_as=_("Completion by class"))


@allow_post(Can.SEE_PROGRESS)
def remind(request: SignedInRequest) -> HttpResponse:
    count = chasing.remind(request.user, request.scope, ChaseFilter(request.GET, Person.objects.all()).qs)
    reminded = _("Students reminded: %(count)d. Nobody is reminded twice in a day.") % {"count": count}
    return succeed(request, reminded, reverse("chase", query=request.GET))

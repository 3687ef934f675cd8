import django_filters
import django_tables2 as tables
from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from common.tables import NUMERIC, SearchFilter, Table, table_page
from evaluation import progress


class ChaseFilter(django_filters.FilterSet):
    q = SearchFilter("code", "name", "class_name", hint=_("ID, name or class"))


class ChaseTable(Table):
    class_name = tables.Column(_("Class"), order_by=["class_name", "code"])
    code = tables.Column(_("ID"))
    name = tables.Column(pgettext_lazy("person", "Name"), order_by=["name", "code"])
    missing = tables.Column(_("Still to rate"), attrs=NUMERIC, order_by=["missing", "code"])


@allow(Can.SEE_PROGRESS)
def chase(request: SignedInRequest) -> HttpResponse:
    students = progress.not_yet_responded(request.user, request.scope).order_by("class_name", "code")
    search = ChaseFilter(request.GET, students)
    table = ChaseTable(list(search.qs))  # Counting the rows apart would cost as much as fetching them.
    return table_page(
        request,
        "evaluation/chase.html",
        table,
        {"filter": search},
        export_as=_("Yet to respond"),
    )

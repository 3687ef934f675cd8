import django_filters
import django_tables2 as tables
from django.http import HttpResponse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from accounts.access import Can
from accounts.guards import SignedInRequest, allow
from common.models import AuditEntry
from common.tables import SearchFilter, Table, table_page


class AuditFilter(django_filters.FilterSet):
    q = SearchFilter("actor", "subject", "note", hint=_("ID, name or note"))


class AuditTable(Table):
    at = tables.DateTimeColumn(format="Y-m-d H:i:s")
    actor = tables.Column(default=_("Command line"))
    action = tables.Column()
    subject = tables.Column(orderable=False)
    note = tables.Column(orderable=False)

    def render_action(self, value: str) -> str:
        return gettext(value)


@allow(Can.READ_AUDIT_LOG)
def audit_log(request: SignedInRequest) -> HttpResponse:
    search = AuditFilter(request.GET, AuditEntry.objects.order_by("-pk"))
    return table_page(
        request,
        "accounts/audit_log.html",
        AuditTable(search.qs),
        {"filter": search},
        export_as=_("Audit log"),
    )

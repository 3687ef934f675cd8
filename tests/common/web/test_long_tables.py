from datetime import UTC, datetime

import pytest
from django.db.models import Value
from django_tables2 import Column, DateTimeColumn

from accounts.models import Person
from common.web import tables
from tests.factories import StudentFactory, staff


@pytest.mark.parametrize("sort", ["code", "-code"])
def test_a_long_list_shows_each_row_once_and_in_order(client_of, monkeypatch, sort):
    admin = staff("admin")
    codes = [admin.code, *(student.code for student in StudentFactory.create_batch(30))]
    monkeypatch.setattr(tables, "MANY_ROWS", 10)
    client = client_of(admin)
    pages = [client.get("/people/", {"sort": sort, "page": page}).context["table"] for page in (1, 2)]
    shown = [row.record.code for table in pages for row in table.paginated_rows]
    assert shown == sorted(codes, reverse=sort.startswith("-"))


def test_a_download_has_choices_labels_and_local_times(db, settings):
    settings.TIME_ZONE = "Asia/Shanghai"
    staff(code="007")
    people = Person.objects.annotate(at=Value(datetime(2025, 1, 1, 20, tzinfo=UTC)))
    columns = [(name, Column()) for name in ("code", "kind")] + [("at", DateTimeColumn())]
    _headers, row = tables.Table(people, extra_columns=columns).as_values()
    assert row == ["007", Person.Kind.STAFF.label, "2025-01-02 04:00:00+08:00"]

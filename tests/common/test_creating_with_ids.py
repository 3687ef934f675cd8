import pytest
from django.db import connection

from accounts.models import Department
from common.queries import create_with_ids


@pytest.mark.parametrize("reports_ids", [True, False])
def test_each_row_gets_its_own_id_even_where_sqlite_does_not_report_it(db, monkeypatch, reports_ids):
    if not reports_ids:
        monkeypatch.setattr(type(connection.features), "can_return_rows_from_bulk_insert", False)
    Department.objects.create(name="kept")
    Department.objects.create(name="gone").delete()
    created = create_with_ids(Department, (Department(name=name) for name in "edcba"), 2)
    stored = Department.objects.exclude(name="kept").values_list("name", "pk")
    assert {one.name: one.pk for one in created} == dict(stored)
    assert create_with_ids(Department, []) == []

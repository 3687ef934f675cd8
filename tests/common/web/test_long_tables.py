import pytest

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

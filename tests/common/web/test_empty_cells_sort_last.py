import django_tables2 as tables
import pytest
from django.db.models import F

from accounts.models import Person
from common.web.tables import NumberColumn, Table
from tests.factories import DepartmentFactory, staff


@pytest.mark.parametrize(("sort", "ranks"), [("rank", [0, 1, 2, None]), ("-rank", [2, 1, 0, None])])
def test_in_a_list(sort, ranks):
    rows = [{"rank": rank} for rank in (2, None, 0, 1)]
    table = Table(rows, extra_columns=[("rank", NumberColumn())], order_by=sort)
    assert [row.record["rank"] for row in table.rows] == ranks


@pytest.mark.parametrize("accessor", ["title", "department__name", "department"])
@pytest.mark.parametrize(("sort", "names"), [("cell", "ab12"), ("-cell", "ba12")])
def test_in_a_query_where_equal_rows_keep_one_order(db, accessor, sort, names):
    staff(name="1", department=None)
    for name in "ab":
        staff(name=name, title=name, department=DepartmentFactory(name=name))
    staff(name="2", department=None)
    table = Table(
        Person.objects.all(), extra_columns=[("cell", tables.Column(accessor=accessor))], order_by=sort
    )
    assert "".join(row.record.name for row in table.rows) == names


def test_a_query_keeps_all_its_own_sort_keys(db):
    for name, title in (("a", "2"), ("b", "1"), ("c", "2")):
        staff(name=name, title=title)
    people = Person.objects.annotate(number=F("pk")).order_by("title", "-number")
    table = Table(people, extra_columns=[("title", tables.Column()), ("number", NumberColumn())])
    assert "".join(row.record.name for row in table.rows) == "bca"

from pathlib import Path

import pytest
from django.apps import apps
from django.conf import settings
from django.db.models import Q

from accounts.models import Department
from common.queries import compiled_once

BALLOT_PATH = {
    "accounts/models.py",
    "accounts/notices/notices.py",
    "accounts/sessions.py",
    "evaluation/ballots/boxes.py",
    "evaluation/ballots/casting.py",
}


def test_it_finds_what_the_orm_finds(db):
    def either(name, pk):
        found = Department.objects.filter(Q(pk=pk) | Q(name=name), name__startswith="a%").exclude(name="a%z")
        return found.values_list("pk", "name")

    compiled, names = compiled_once(either), ["a%", "a%'", "a%z", "ab"]
    ids = [Department.objects.create(name=name).pk for name in names]
    assert compiled("a%'", ids[0]) == [[ids[0], "a%"], [ids[1], "a%'"]]
    for name, pk in zip(names, reversed(ids), strict=True):
        assert list(map(tuple, compiled(name, pk))) == list(either(name, pk))


@pytest.mark.parametrize(
    "lookup", ["startswith", "endswith", "contains", "icontains", "iexact", "regex", "in", "gte"]
)
def test_any_lookup_but_exact_fails_loudly(db, lookup):
    def find(name):
        return Department.objects.filter(Q(name=name) | Q(**{f"name__{lookup}": name})).values_list("pk")

    with pytest.raises(TypeError, match="exact lookups"):
        compiled_once(find)("a")


def test_an_argument_that_is_worked_on_in_python_fails_loudly(db):
    def find(name):
        return Department.objects.filter(name=f"{name}系").values_list("pk")

    with pytest.raises(TypeError, match="must use each argument"):
        compiled_once(find)("a")


def test_only_the_ballot_path_uses_it():
    folders = [Path(app.path) for app in apps.get_app_configs()]
    files = [
        one for folder in folders if folder.parent == settings.RESOURCE_DIR for one in folder.rglob("*.py")
    ]
    users = {
        str(one.relative_to(settings.RESOURCE_DIR)) for one in files if "@compiled_once" in one.read_text()
    }
    assert users == BALLOT_PATH

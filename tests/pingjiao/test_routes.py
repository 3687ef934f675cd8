"""Every page as every role, against one table. A route that is missing from it fails."""

import tomllib
from collections import defaultdict
from pathlib import Path
from uuid import UUID

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse

from evaluation import rounds
from evaluation.models import Box
from tests import factories
from tests.factories import class_rates, give_marks, observe, open_round, publish, staff, students_of, teach

ROLES = ("student", "teacher", "expert", "leader", "assistant", "office", "admin")
# Each app's tests/<app>/routes.toml lists its routes under the roles that may open them.
TABLE = {
    name: set(ROLES if roles == "everyone" else roles.split())
    for path in Path(__file__).parents[1].glob("*/routes*.toml")
    for roles, names in tomllib.loads(path.read_text()).items()
    for name in names
}
PUBLIC = {name for name, roles in TABLE.items() if roles == {"public"}}

SAMPLES = defaultdict(lambda: 1, UUIDConverter=UUID(int=1))


def routes(resolver=None, prefix=""):
    for pattern in (resolver or get_resolver()).url_patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern, f"{pattern.namespace}:" if pattern.namespace else prefix)
        else:
            yield (
                prefix + pattern.name,
                [SAMPLES[type(c).__name__] for c in pattern.pattern.converters.values()],
            )


def addresses():
    return {name: reverse(name, args=arguments) for name, arguments in routes() if name not in PUBLIC}


def test_every_route_is_in_the_table():
    assert {name for name, _arguments in routes()} == TABLE.keys()


def test_a_stranger_gets_nothing_but_the_public_pages(client, db):
    for name, address in addresses().items():
        assert client.get(address).status_code == (401 if name.startswith("api:") else 302), name


@pytest.mark.parametrize("has_data", [False, True], ids=["empty", "with a term"])
@pytest.mark.parametrize("role", ROLES)
def test_a_role_opens_just_its_own_routes(client_of, role, has_data):
    if has_data:
        fill_term()
    client = client_of(factories.StudentFactory() if role == "student" else staff(role))
    for name, address in addresses().items():
        status = client.get(address).status_code
        assert (status == 403) == (role not in TABLE[name]), name
        assert status < 500, name


def fill_term(count=1, teacher=None):
    assignments = [teach(teacher=teacher) for _ in range(count)]
    round_ = open_round()
    for assignment in assignments:
        class_rates(assignment, comment="Good")
        observe(round_, assignment, comment="Fine")
        give_marks(assignment, ("80", "70"))
    publish("More classes")
    return assignments


LISTS = (
    "/ /results/ /marks/ /chase/ /chase/classes/ "
    "/timetable/ /timetable/courses/ /visits/ /visits/quotas/ /visits/unseen/ /paper/ "
    "/api/v1/observations/ /observe/ /people/ /audit/ /api/v1/teacher-scores/ /api/v1/section-scores/"
)


def test_lists_take_as_many_queries_for_three_rows_as_for_one(client_of):
    client = client_of(staff("office", "admin", "expert"))

    def queries():
        round_, counts = open_round(), {}
        for path in [*LISTS.split(), f"/rounds/{round_.pk}/"]:
            with CaptureQueriesContext(connection) as captured:
                assert client.get(path).status_code == 200
            counts[path.rstrip("0123456789/")] = len(captured)
        rounds.close_round(round_, None)
        return counts

    fill_term(1)
    few = queries()
    fill_term(2)
    assert queries() == few


@pytest.mark.parametrize(
    "query",
    [
        "page=99999999999999999999",
        "page=x&sort=nonsense",
        "q=%00",
        "term=%ff",
        "version=x",
        "department=x",
        "department=99999999999999999999",
    ],
)
def test_a_mangled_address_is_never_a_server_error(client_of, query):
    fill_term()
    client = client_of(staff("office", "admin", "expert"))
    for path in LISTS.split():
        assert client.get(f"{path}?{query}").status_code < 500, path


def test_personal_pages_are_not_cached_and_allow_no_outside_script(client_of):
    assignment = teach()
    open_round()
    response = client_of(students_of(assignment)[0]).get(f"/rate/{Box.objects.get().pk}/")
    assert "no-store" in response["Cache-Control"]
    assert "default-src 'self'" in response["Content-Security-Policy"]

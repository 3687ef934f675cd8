"""Every route as every role, in and out of scope, against one table. A route that is missing from it fails."""

import re
from itertools import islice, takewhile

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from lxml import html

from evaluation.models import Box
from evaluation.rounds import lifecycle
from tests import factories
from tests.factories import class_rates, give_marks, observe, open_round, publish, staff, students_of, teach
from tests.pingjiao import college
from tests.pingjiao.walking import ROLES, SHARED, TABLE, all_routes, private_routes, send

REFUSED = {403, 404}
LOADED = "//@src | //link/@href | //@action | //@srcset | //@hx-get | //@hx-post"
OUTSIDE = re.compile(r"\s*(\w+:)?//")


def test_every_route_is_in_the_table():
    assert {route.name for route in all_routes()} == TABLE.keys()


def test_a_stranger_gets_nothing_but_the_public_pages(client, db):
    for route in private_routes():
        for method in route.methods:
            answer = send(client, method, route.any_address)
            assert answer.status_code == 401 if route.is_api else answer.url.startswith("/accounts/login/"), (
                route
            )


def test_a_role_is_refused_just_the_routes_of_others_and_an_empty_college_is_no_error(client_of):
    for role in ROLES:
        client = client_of(factories.StudentFactory() if role == "student" else staff(role))
        for route in private_routes():
            for method in route.methods:
                status = send(client, method, route.any_address).status_code
                assert (status == 403, status < 500) == (role not in TABLE[route.name], True), (role, route)


def test_each_role_opens_its_routes_in_scope_on_pages_that_are_safe(client_of):
    faults = []
    for role, person in college.build().insiders.items():
        client = client_of(person)
        for route in (route for route in private_routes() if role in TABLE[route.name]):
            opened = [answer for method in route.methods for answer in first_opened(client, method, route)]
            if not opened:
                faults.append(
                    f"{role} finds no object for {route.name}: see college.py and walking.PARAMETERS"
                )
            faults += [f"{role} at {route.name}: {fault}" for answer in opened for fault in faults_in(answer)]
    assert not faults, "\n".join(sorted(set(faults)))


def test_out_of_scope_no_object_is_found_and_no_list_names_one(client_of):
    faults = []
    for role, person in college.build().outsiders.items():
        client = client_of(person)
        for route in (route for route in private_routes() if role in TABLE[route.name]):
            for method in route.methods:
                for answer in answers_to(client, method, route):
                    is_found = (
                        route.parameters and route.name not in SHARED and answer.status_code not in REFUSED
                    )
                    if is_found or re.search(f"Pupil|{college.SECRET}".encode(), answer.content):
                        faults.append(f"{role} reaches {method} {route.name}")
    assert not faults, "\n".join(sorted(set(faults)))


def first_opened(client, method, route):
    """Several objects are looked at, since a page differs with its object's state."""
    answers = answers_to(client, method, route)
    return islice(
        (answer for answer in answers if answer.status_code not in REFUSED), 4 if method == "get" else 1
    )


def answers_to(client, method, route):
    """One for each object, or none if the route does not take this method."""
    answers = (send(client, method, address) for address in route.addresses())
    return takewhile(lambda answer: answer.status_code != 405, answers)


def faults_in(answer):
    if answer.status_code >= 500:
        yield "a server error"
    if "no-store" not in answer["Cache-Control"]:
        yield "it may be cached"
    if answer.content.strip() and answer["Content-Type"].startswith("text/html"):
        page = html.fromstring(answer.text)
        if "<x-y" in answer.text or page.xpath("//*[@x-y]"):
            yield "typed markup became markup"
        if "&amp;lt;x-y" in answer.text:
            yield "typed markup is escaped twice"
        if page.xpath("//script[not(@src)][not(@type='application/json')] | //@*[starts-with(name(), 'on')]"):
            yield "an inline script"
        yield from (f"it asks {address}" for address in page.xpath(LOADED) if OUTSIDE.match(address))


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
        lifecycle.close_round(round_, None)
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

import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone
from lxml import html

from evaluation.rounds import lifecycle
from reports.dashboards import responses
from reports.models import ResponseCount
from tests.factories import (
    DepartmentFactory,
    cast,
    class_rates,
    open_round,
    publish,
    staff,
    students_of,
    teach,
)

pytestmark = pytest.mark.django_db


def percents(client, query=""):
    return [day.percent for day in client.get(f"/results/{query}").context["response"]["days"]]


def test_each_day_keeps_its_last_count_within_scope(client_of):
    mechanics, nursing = teach(), teach(department=DepartmentFactory(name="Nursing"))
    round_ = open_round()
    class_rates(mechanics, count=2)
    responses.count(round_, timezone.now() - timedelta(days=1))
    class_rates(nursing)
    responses.sweep()
    office, leader = client_of(staff("office")), client_of(staff("leader", scope=DepartmentFactory()))
    assert percents(office) == [20, 70]
    assert percents(office, f"?department={nursing.section.department_id}") == [0, 100]
    assert percents(leader) == [40, 40]


def test_an_open_round_is_counted_now_and_then_and_a_closed_one_a_last_time():
    assignment, round_ = teach(), open_round()
    first, second, *_others = students_of(assignment)

    def swept():
        responses.sweep()
        return ResponseCount.objects.latest("day")

    assert swept().done == 0
    cast(first, assignment)
    assert swept().done == 0
    ResponseCount.objects.update(counted_at=F("counted_at") - responses.RECOUNT_AFTER)
    assert swept().done == 1
    cast(second, assignment)
    lifecycle.close_round(round_, None)
    last = swept()
    assert (last.done, swept().counted_at) == (2, last.counted_at)


def test_the_dashboard_shows_one_rate_for_the_same_ballots(client_of):
    assignment, round_, rate = teach(students=9), open_round(), "66.7%"
    class_rates(assignment, count=6)
    publish()
    responses.sweep()
    office = client_of(staff("office"))
    page = html.fromstring(office.get("/results/").text)
    [headline] = page.xpath("//dt[.='Response rate']/../dd")
    panel = " ".join(page.xpath("//*[@id='response']//text()"))
    assert headline.text_content() == rate
    assert set(re.findall(r"[\d.]+%", panel)) == {rate}
    assert f">{rate}<" in office.get(f"/rounds/{round_.pk}/").text
    assert f">{rate}<" in office.get(f"/results/teachers/{assignment.teacher_id}/").text
    assert rate[:-1] in office.get("/results/classes/?export=csv", follow=True).text

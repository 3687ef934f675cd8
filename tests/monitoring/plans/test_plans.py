import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from common.errors import Refusal
from evaluation.models import Round, Visit
from evaluation.rounds import lifecycle
from monitoring.alerts import alerts
from monitoring.appeals import appeals
from monitoring.models import Alert, Plan
from monitoring.plans import plans
from tests.factories import DepartmentFactory, TermFactory, observe, open_round, staff, teach
from tests.monitoring.cases import FINE, LOW, later_term, low_alert, publish, running_plan, soon, swept, told
from tests.scoring.terms import drafted, rated

pytestmark = pytest.mark.django_db


def test_a_plan_closes_only_after_a_follow_up_that_does_not_count(client_of):
    leader, expert = staff("leader"), staff("expert")
    plan = running_plan(leader)
    later = teach(teacher=plan.teacher, term=later_term())
    open_round(term=later_term())
    plans.assign(plan, leader, later, expert, "expert")
    plans.report(plan, plan.owner, "Done")
    with pytest.raises(Refusal, match="follow-up observation"):
        plans.decide(plans.CLOSE, plan, leader, "Good")

    form = plan.visit.round.parts.get().subjects.get()
    assert f"/observe/{form.pk}/" in client_of(expert).get("/").text
    rating = observe(plan.visit.round, later, answers=[4] * 12, comment="Much better", rater=expert)
    assert not rating.subject.part.counts
    swept()
    assert Round.objects.get(visit__plan=plan).state == "closed"
    assert "has been made" in told(leader)[-1]
    assert "is ready" in told(plan.owner)[-1]
    plans.decide(plans.CLOSE, plan, leader, "Good")
    page = client_of(plan.owner).get(f"/plans/{plan.pk}/").text
    assert "Much better" in page
    assert "80.00" in page
    assert expert.name not in page


def test_the_figures_for_after_wait_until_the_teacher_may_see_them(client_of):
    leader = staff("leader")
    plan = running_plan(leader)
    rated(*FINE, teacher=plan.teacher, term=later_term())
    publish(later_term(), lock=False)
    assert "+28.00" in client_of(leader).get(f"/plans/{plan.pk}/").text
    page = client_of(plan.owner).get(f"/plans/{plan.pk}/").text
    assert ("64.00" in page, "92.00" in page) == (True, False)


def test_only_another_leader_approves_and_a_returned_plan_comes_back(client_of):
    owner, office = staff("teacher", "leader"), staff("office")
    plan = plans.start(low_alert(teacher=owner), office, "Too low", soon())
    plans.submit(plan, owner, "Try harder", soon())
    leader = staff("leader")
    for person in (owner, office):
        with pytest.raises(Refusal, match="someone else's"):
            plans.decide(plans.APPROVE, plan, person)
    assert client_of(staff("teacher")).get(f"/plans/{plan.pk}/").status_code == 404
    assert [list(plans.needing(person)) for person in (leader, owner, office)] == [[plan], [], []]
    plans.decide(plans.RETURN, plan, leader, "Say how")
    assert list(plans.needing(owner)) == [plan]


def test_the_office_approves_where_the_only_leader_owns_the_plan():
    owner, office = staff("teacher", "leader"), staff("office")
    staff("leader", scope=DepartmentFactory(name="Arts"))
    plan = plans.start(low_alert(teacher=owner), office, "Too low", soon())
    plans.submit(plan, owner, "Try harder", soon())
    assert ("for approval" in told(office)[-1], list(plans.needing(office))) == (True, [plan])
    plans.decide(plans.APPROVE, plan, office)
    assert plan.state == Plan.State.RUNNING


def test_a_plan_starts_from_a_teachers_page_once_and_takes_their_alerts_along(client_of):
    leader, fine = staff("leader", "teacher"), rated(*FINE).teacher
    rated(*FINE, teacher=leader)
    alert, browser = low_alert(), client_of(leader)
    assert browser.get(f"/plans/new/{leader.pk}/").status_code == 404
    for teacher in (fine, alert.teacher, alert.teacher):
        page = browser.post(f"/plans/new/{teacher.pk}/", {"problem": "Often late", "deadline": soon()})
    assert "already has an unfinished plan" in page.text
    assert [(plan.owner, plan.alerts.count()) for plan in Plan.objects.order_by("pk")] == [
        (fine, 0),
        (alert.teacher, 1),
    ]


def test_no_plan_starts_from_a_draft(client_of):
    drafted(assignment := rated(*LOW))
    browser, path = client_of(staff("office")), f"/plans/new/{assignment.teacher_id}/"
    assert "can start once" in browser.get(path, follow=True).text
    assert "can start once" in browser.post(path, {"problem": "The total is 64", "deadline": soon()}).text


def test_an_overdue_plan_is_told_of_once_and_can_be_extended_with_its_follow_up():
    leader = staff("leader")
    plan, later = running_plan(leader), soon() + timedelta(days=100)
    plans.assign(plan, leader, plan.teacher.assignments.get(), staff("expert"), "expert")
    assert not plans.needing(leader)
    Plan.objects.update(deadline=timezone.localdate() - timedelta(days=1))
    swept(), swept()
    assert ["".join(told(person)).count("overdue") for person in (leader, plan.owner)] == [1, 1]
    assert list(plans.needing(leader)) == [plan]
    with pytest.raises(Refusal, match="own case"):
        plans.extend(plan, plan.owner, later, "More time")
    plans.extend(plan, leader, later, "They were ill")
    with pytest.raises(Refusal, match="after the present deadline"):
        plans.extend(plan, leader, later, "They were ill")
    assert (plan.is_overdue, str(later) in told(plan.owner)[-1]) == (False, True)
    assert timezone.localdate(Round.objects.get(visit__plan=plan).closes_at) == later + timedelta(days=30)


def test_a_page_that_is_out_of_date_changes_nothing_and_keeps_what_was_typed(client_of):
    plan = running_plan(staff("leader"))
    page = client_of(staff("leader")).post(
        f"/plans/{plan.pk}/", {"action": "return", "return-note": "Say how"}
    )
    assert "has moved on" in page.text
    assert "Say how" in page.text
    assert Plan.objects.get().state == Plan.State.RUNNING


def test_calling_a_plan_off_withdraws_its_visit_and_its_round():
    leader, expert = staff("leader"), staff("expert")
    plan = running_plan(leader)
    own = plan.teacher.assignments.get()
    with pytest.raises(Refusal, match="own classes"):
        plans.assign(plan, leader, teach(), expert, "expert")
    plans.assign(plan, leader, own, expert, "expert")
    with pytest.raises(Refusal):
        plans.assign(plan, leader, own, staff("expert"), "expert")
    plans.decide(plans.CANCEL, plan, leader, "The teacher has left")
    assert (Visit.objects.count(), lifecycle.open_rounds().count()) == (0, 0)
    assert "called off" in told(expert)[-1]


def test_a_departments_plan_has_a_chosen_owner_and_needs_no_observation(client_of):
    head, dean, office = staff("leader"), staff("leader"), staff("office")
    rated(*FINE)
    publish()
    teach(term=later_term())
    open_round(term=later_term())
    (alert,) = swept(response_days=10)
    with pytest.raises(Refusal, match="owner must be"):
        plans.start(alert, office, "Few respond", soon(), staff("assistant"))
    plan = plans.start(alert, office, "Few respond", soon(), head)
    plans.submit(plan, head, "Class meetings", soon())
    plans.decide(plans.APPROVE, plan, dean)
    plans.report(plan, head, "Held")
    plans.decide(plans.CLOSE, plan, dean, "Good")
    lifecycle.close_round(lifecycle.open_rounds().get(), None)
    rated(*FINE, term=later_term())
    publish(later_term())
    assert "Response, in per cent" in client_of(head).get(f"/plans/{plan.pk}/").text


def test_lists_take_as_many_queries_for_three_cases_as_for_one(client_of, django_assert_max_num_queries):
    leader = staff("leader", "office")
    browser = client_of(leader)

    def queries():
        with django_assert_max_num_queries(200) as captured:
            assert all(
                browser.get(path).status_code == 200
                for path in ("/", "/alerts/", "/plans/", "/appeals/", "/notices/")
            )
        return len(captured)

    counts = []
    for more in (1, 2):
        for _ in range(more):
            appeals.lodge(running_plan(leader).teacher, TermFactory(), "other", "Wrong")
        counts.append(queries())
    assert counts[0] == counts[1]


@pytest.mark.django_db(transaction=True)
def test_of_people_who_act_at_once_one_wins():
    alert, leaders = low_alert(), [staff("leader") for _ in range(4)]
    start, won = threading.Barrier(len(leaders)), []

    def act(leader, dismisses):
        own = Alert.objects.get(pk=alert.pk)
        start.wait()
        with suppress(Refusal):
            won.append(
                alerts.DISMISS.make(own, leader, "No")
                if dismisses
                else plans.start(own, leader, "Low", soon())
            )
        connection.close()

    with ThreadPoolExecutor(len(leaders)) as pool:
        list(pool.map(act, leaders, [True, False] * 2))
    assert len(won) == Alert.objects.get().history.count() == 1
    assert list(Plan.objects.all()) == [plan for plan in won if plan]

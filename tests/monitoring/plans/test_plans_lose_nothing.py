"""Plans that are called off, doubled, moved to another department or approved from an old page."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date, timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from accounts.models import Person
from common.errors import Refusal
from common.models import AuditEntry
from monitoring.models import Alert, DetectorRun, Plan, Reply, Thresholds
from monitoring.plans import plans
from monitoring.replies import replies
from scoring.publication import results
from tests.factories import DepartmentFactory, TermFactory, open_round, staff, teach
from tests.monitoring.cases import FINE, LOW, later_term, low_alert, publish, running_plan, soon, swept, told
from tests.scoring.terms import rated

pytestmark = pytest.mark.django_db


def seen(browser, path):
    """The page's one stamp. Of two fields so named, the server would read only the last."""
    (stamp,) = set(re.findall(r'name="seen" value="([^"]*)"', browser.get(path).text))
    return stamp


def next_terms_alert(teacher):
    rated(*LOW, teacher=teacher, term=later_term())
    publish(later_term())
    return next(alert for alert in swept() if alert.term == later_term())


def test_calling_a_plan_off_frees_its_alerts_even_those_that_the_leader_cannot_see(client_of):
    leader, alert = staff("leader"), low_alert()
    hidden = Alert.objects.create(
        term=alert.term, teacher=alert.teacher, department=alert.department, kind="prediction", facts={}
    )
    plan = plans.start(alert, staff("office"), "Too low", soon())
    plans.decide(plans.CANCEL, plan, leader, "Started by mistake")
    assert Alert.objects.filter(state=Alert.State.OPEN).count() == 2
    assert swept() == [alert]
    assert Alert.objects.get(pk=hidden.pk).state == Alert.State.LAPSED
    assert "Called off the plan" in client_of(leader).get(alert.get_absolute_url()).text
    assert plans.start(Alert.objects.get(pk=alert.pk), leader, "Too low", soon()).alerts.get() == alert


def test_the_upgrade_frees_the_alerts_of_plans_that_were_called_off():
    leader = staff("leader")
    buried, _running = running_plan(leader), running_plan(leader)
    Plan.objects.filter(pk=buried.pk).update(state=Plan.State.CANCELLED)
    states = import_module("monitoring.migrations.0006_fill_histories_and_name_states")
    states.unname_states(apps, None)
    then = SimpleNamespace(get_model=lambda _app, name: {"Alert": Alert, "Watch": DetectorRun}[name])
    import_module("monitoring.migrations.0003_keep_reports_and_free_alerts").free_buried_alerts(then, None)
    states.name_states(apps, None)
    assert [alert.teacher for alert in swept()] == [buried.teacher]


def test_a_later_alert_joins_the_unfinished_plan_and_starts_no_second(client_of):
    leader = staff("leader")
    plan, browser = running_plan(leader), client_of(leader)
    path = next_terms_alert(plan.teacher).get_absolute_url()
    assert 'value="plan"' not in browser.get(path).text
    second = {"action": "plan", "plan-problem": "Still low", "plan-deadline": soon()}
    assert "already has an unfinished plan" in browser.post(path, second).text
    page = browser.post(path, {"action": "join", "join-problem": "Still low"}, follow=True)
    assert "Added an alert" in page.text
    assert (Plan.objects.get().problem, plan.alerts.count()) == ("Too low\nStill low", 2)
    assert "has been added" in told(plan.owner)[-1]


def test_two_unfinished_plans_from_an_earlier_release_both_go_on(client_of):
    leader = staff("leader")
    first, second = running_plan(leader), Plan.objects.get()
    second.pk = None
    second.save()
    assert plans.join(next_terms_alert(first.teacher), leader, "Still low") == second
    for plan in (first, second):
        client_of(plan.owner).post(plan.get_absolute_url(), {"action": "report", "report-note": "Done"})
    assert set(Plan.objects.values_list("state", flat=True)) == {Plan.State.REPORTED}


@pytest.mark.django_db(transaction=True)
def test_two_alerts_turned_into_plans_at_once_give_one_plan():
    first = low_alert()
    both, together = [first, next_terms_alert(first.teacher)], threading.Barrier(2)

    def start(alert, leader):
        together.wait()
        with suppress(Refusal):
            plans.start(alert, leader, "Low", soon())
        connection.close()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(start, both, [staff("leader"), staff("leader")]))
    assert Plan.objects.count() == 1


def test_a_transferred_teachers_plan_is_handed_over(client_of):
    arts = DepartmentFactory(name="Arts")
    old, new = staff("leader", scope=DepartmentFactory()), staff("leader", scope=arts)
    plan = plans.start(low_alert(), old, "Too low", soon())
    path, browser = plan.get_absolute_url(), client_of(old)
    assert "Hand over" not in browser.get(path).text + browser.get("/").text
    Person.objects.filter(pk=plan.teacher_id).update(department=arts)
    assert "Hand over" in browser.get("/").text
    assert "Mechanics has yet to hand over" in plans.blocker_of_new(plan)
    with pytest.raises(Refusal, match="own case"):
        plans.hand_over(plan, plan.owner)
    assert browser.post(path, {"action": "hand_over"}, follow=True).status_code == 200
    assert (browser.get(path).status_code, "handed over to Arts" in told(new)[-1]) == (404, True)
    assert not AuditEntry.objects.filter(note="Handed the plan over")
    plans.submit(plan, plan.owner, "More exercises", soon())
    client_of(new).post(path, {"action": "approve"})
    assert Plan.objects.get().state == Plan.State.RUNNING


def test_a_departments_plan_can_be_given_another_owner(client_of):
    head, successor, office = staff("leader"), staff("leader"), staff("office")
    teach()
    open_round()
    plan = plans.start(swept(response_days=10)[0], office, "Few respond", soon(), head)
    with pytest.raises(Refusal, match="owner must be"):
        plans.change_owner(plan, office, staff("assistant"))
    change = {"action": "change_owner", "change_owner-owner": successor.code}
    client_of(office).post(plan.get_absolute_url(), change)
    assert (list(plans.needing(successor)), list(plans.needing(head))) == ([plan], [])


def test_a_follow_up_is_arranged_on_no_past_day_and_in_no_past_term(client_of):
    leader, expert = staff("leader"), staff("expert")
    plan, today = running_plan(leader), timezone.localdate()
    over, present = plan.teacher.assignments.get(), teach(teacher=plan.teacher, term=later_term())

    def arrange(assignment, day):
        fields = {"assignment": assignment.pk, "day": day, "observer": expert.code, "party": "expert"}
        data = {"action": "assign", **{f"assign-{name}": value for name, value in fields.items()}}
        return client_of(leader).post(plan.get_absolute_url(), data)

    assert "That day has passed" in arrange(present, today - timedelta(days=1)).text
    assert "valid choice" in arrange(over, today).text
    assert arrange(present, today).status_code == 302


def test_after_passes_over_a_later_term_without_a_total(client_of):
    leader = staff("leader")
    plan, third = running_plan(leader), TermFactory(code="2026-2027-1", starts_on=date(2026, 9, 1))
    rated(*FINE, teacher=plan.teacher, term=later_term())
    publish(later_term())
    teach(teacher=plan.teacher, term=third)
    rated(*FINE, term=third)
    assert publish(third).teachers.get(teacher=plan.teacher).total is None
    assert "+28.00" in client_of(leader).get(plan.get_absolute_url()).text


def test_an_alert_leads_to_the_publication_though_there_is_a_newer_draft(client_of):
    alert, office = low_alert(), client_of(staff("office"))
    results.compute_draft(alert.term, None)
    page = office.get(office.get(alert.get_absolute_url()).context["rows_url"])
    assert page.context["result_set"].number == 1


def test_actions_that_were_rewritten_meanwhile_are_not_approved_unread(client_of):
    leader = staff("leader")
    plan, browser = plans.start(low_alert(), leader, "Too low", soon()), client_of(leader)
    plans.submit(plan, plan.owner, "More exercises", soon())
    path = plan.get_absolute_url()
    approval = {"action": "approve", "approve-note": "Well put", "seen": seen(browser, path)}
    plans.decide(plans.RETURN, plan, staff("leader"), "Say how")
    plans.submit(plan, plan.owner, "Nothing at all", soon())
    page = browser.post(path, approval).text
    assert all(text in page for text in ("has changed since", "Nothing at all", "Well put"))
    assert Plan.objects.get().state == Plan.State.WAITING
    assert browser.post(path, approval | {"seen": seen(browser, path)}).status_code == 302


def test_an_old_page_does_not_post_a_withdrawn_reply_again(client_of):
    teacher = low_alert().teacher
    subject, browser = replies.answerable(teacher).get(), client_of(teacher)
    path = f"/my/replies/{subject.pk}/"
    browser.post(path, {"text": "Thank you", "seen": seen(browser, path)})
    edit = {"text": "Many thanks", "seen": seen(browser, path)}
    replies.WITHDRAW.make(Reply.objects.get(), teacher)
    assert "Many thanks" in browser.post(path, edit).text
    assert Reply.objects.get().state == Reply.State.WITHDRAWN


def test_an_old_page_does_not_undo_a_colleagues_threshold(client_of):
    browser, path = client_of(staff("office")), "/alerts/thresholds/"
    form = browser.get(path).context["form"]
    Thresholds(pk=1, low=60).save()
    page = browser.post(path, {**form.initial, "fall": 9, "seen": form.stamp})
    assert (page.context["form"].errors.keys(), Thresholds.current().low) == ({"low"}, 60)

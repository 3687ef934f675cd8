"""A case's history and the names of its states, also where release 0.1.0 stored them."""

import re

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from accounts.models import Person
from monitoring.alerts import alerts
from monitoring.appeals import appeals
from monitoring.cases.views import RENAMED_STATES
from monitoring.models import Alert, Appeal, HistoryEntry, Plan, Reply
from monitoring.plans import plans
from monitoring.replies import replies
from tests.factories import staff
from tests.monitoring.cases import low_alert, running_plan, soon

pytestmark = pytest.mark.django_db


def history_on(browser, case):
    return browser.get(case.get_absolute_url()).text.partition("<h2>History</h2>")[2].partition("</ol>")[0]


def test_a_line_refers_to_its_actor_and_keeps_the_name_that_they_had(client_of):
    leader, alert = staff("leader", name="Before"), low_alert()
    alerts.DISMISS.make(alert, leader, "<b>New</b> here")
    Person.objects.filter(pk=leader.pk).update(name="After")
    assert alert.history.get().actor == leader
    assert re.search(r"Dismissed the alert.*&lt;b&gt;New.*Before", history_on(client_of(leader), alert), re.S)


@pytest.mark.parametrize("kind", RENAMED_STATES)
def test_states_are_stored_under_their_own_names(kind):
    assert kind.State.values == [name.lower() for name in kind.State.names]
    assert set(RENAMED_STATES[kind].values()) <= set(kind.State.values)


def test_an_address_with_a_former_state_lists_the_same_cases(client_of):
    first, second, office = low_alert(), low_alert(), staff("office")
    plans.start(second, office, "Too low", soon())
    browser = client_of(office)
    for state, alert in {"waiting": first, "open": first, "running": second, "planned": second}.items():
        page = browser.get(f"/alerts/?state={state}")
        assert [row.record for row in page.context["table"].page] == [alert]
        assert page.context["filter"].form.cleaned_data["state"] in ("open", "planned")
    assert browser.get("/alerts/?state=nonsense").status_code == 200


@pytest.mark.django_db(transaction=True)
def test_the_upgrade_keeps_each_line_and_finds_its_actor_among_namesakes(client_of):
    staff("leader", name="Wang Wei")
    leader, office = staff("leader", name="Wang Wei"), staff("office", name="Before")
    plan = running_plan(leader)
    plans.assign(plan, leader, plan.teacher.assignments.get(), staff("expert"), "expert")
    appeal = appeals.lodge(plan.teacher, plan.term, "other", "Not mine")
    appeals.answer(appeals.REJECT, appeal, office, "第一行\n第二行")
    replies.post(replies.answerable(plan.teacher)[0], plan.teacher, "Thank you")
    Person.objects.filter(pk=office.pk).update(name="After")
    cases, browser = [kind.objects.get() for kind in (Alert, Plan, Appeal, Reply)], client_of(office)
    shown = [history_on(browser, case) for case in cases]
    try:
        old = MigrationExecutor(connection).migrate([("monitoring", "0004_reports_own_their_tables")]).apps
        stored = old.get_model("monitoring", "Appeal").objects.values("state", "history").get()
        assert (stored["state"], stored["history"][1]["words"]) == ("returned", "第一行\n第二行")
    finally:
        executor = MigrationExecutor(connection)
        executor.migrate(executor.loader.graph.leaf_nodes())
    assert all(shown)
    assert [history_on(browser, case) for case in cases] == shown
    assert [type(case).objects.get().state for case in cases] == ["planned", "running", "rejected", "posted"]
    teacher = plan.teacher
    actors = [entry.actor for entry in HistoryEntry.objects.all()]
    assert actors == [leader, leader, teacher, leader, leader, teacher, None, teacher]
    assert Plan.objects.get().visit.round == plan.visit.round

import pytest

from campus.models import Section
from evaluation.rounds import lifecycle
from monitoring.alerts import alerts
from monitoring.appeals import appeals
from reports.dashboards import steps
from scoring.publication import results
from tests.factories import TermFactory, class_rates, open_round, staff, teach
from tests.monitoring.cases import later_term, low_alert, publish

pytestmark = pytest.mark.django_db


def next_step(browser):
    parts = dict(browser.get("/").context["parts"])
    return parts["portal/home/office.html"]["next"].title


def test_the_next_step_leads_from_an_empty_database_to_the_next_term(client_of):
    office = client_of(staff("office"))
    assert next_step(office) == "Import the roster"
    assignment = teach()
    assert next_step(office) == "Add the experts and leaders"
    staff("expert", password="")
    staff("leader")
    assert next_step(office) == "Hand out activation codes"
    round_ = open_round()
    assert next_step(office) == "Close the round"
    class_rates(assignment)
    lifecycle.close_round(round_, None)
    assert next_step(office) == "Import and lock the marks"
    Section.objects.update(marks_state=Section.Marks.LOCKED)
    assert next_step(office) == "Compute the scores"
    results.compute_draft(TermFactory(), None)
    assert next_step(office) == "Publish the results"
    publish()
    assert next_step(office) == "Begin the next term"


def test_appeals_and_alerts_are_due_while_they_wait(client_of):
    alert, clerk = low_alert(), staff("office")
    office = client_of(clerk)
    appeal = appeals.lodge(alert.teacher, alert.term, "other", "It is wrong")
    assert next_step(office) == "Answer the appeals"
    appeals.WITHDRAW.make(appeal, alert.teacher)
    assert next_step(office) == "Go through the alerts"
    alerts.DISMISS.make(alert, clerk, "Known")
    assert next_step(office) == "Begin the next term"


def test_a_formative_round_leaves_the_summative_one_to_open():
    teach()
    open_round(kind="formative")
    assert "Open a summative round" in [
        step.title for step in steps.still_due(staff("office"), TermFactory())
    ]


def test_a_rated_term_stays_on_the_home_page_until_it_is_published(client_of):
    assignment, office = teach(), client_of(staff("office"))
    round_ = open_round()
    class_rates(assignment)
    lifecycle.close_round(round_, None)
    reminder = "The results of 2025-2026-1 are not yet published"
    assert reminder not in office.get("/").text
    later_term()
    assert reminder in office.get("/").text
    publish()
    assert reminder not in office.get("/").text

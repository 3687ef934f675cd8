"""That a teacher has a plan says something of their result, so only they and those who oversee them learn it."""

import pytest

from accounts.access import COLLEGE
from common.models import AuditEntry
from evaluation.observations import recording
from evaluation.paper import entry
from evaluation.rounds import lifecycle
from monitoring.appeals import appeals
from monitoring.plans import plans
from monitoring.replies import replies
from reports import exports
from tests.factories import staff, teach
from tests.monitoring.cases import low_alert, running_plan, soon, swept, told

pytestmark = pytest.mark.django_db


def test_an_administrator_learns_only_the_cases_numbers():
    admin, leader, alert = staff("admin"), staff("leader"), low_alert()
    teacher, expert, before = alert.teacher, staff("expert"), AuditEntry.objects.latest("pk")
    plan = plans.start(alert, leader, "The total is 64", soon())
    plans.submit(plan, teacher, "More exercises", soon())
    plans.decide(plans.APPROVE, plan, leader)
    plans.assign(plan, leader, teacher.assignments.get(), expert, "expert")
    plans.decide(plans.CANCEL, plan, leader, "No need")
    office = staff("office")
    appeals.answer(appeals.REJECT, appeals.lodge(teacher, alert.term, "other", "64 is unfair"), office, "No")
    replies.post(replies.answerable(teacher).get(), teacher, "You gave me 64")
    swept()
    entries = AuditEntry.objects.filter(pk__gt=before.pk).order_by("pk")
    assert [entry.note for entry in entries] == [
        "Started a plan",
        "Started a plan",
        "Approved the plan",
        "Arranged the follow-up",
        "Called off the plan",
        "Called off the plan",
        "Turned the appeal down",
    ]
    assert {(entry.actor, entry.subject.rstrip("0123456789")) for entry in entries} == {
        (leader.code, "#"),
        (office.code, "#"),
    }
    assert told(admin) == []


def test_the_follow_ups_round_is_in_no_list_and_only_its_observer_finds_the_form(client_of):
    leader, expert = staff("leader"), staff("expert")
    plan = running_plan(leader)
    own = plan.teacher.assignments.get()
    teach(0, section=own.section)
    plans.assign(plan, leader, own, expert, "expert")
    lifecycle.cover_new_assignments()
    form = plan.visit.round.parts.get().subjects.get()
    assert [form in recording.subjects_for(one) for one in (expert, staff("expert"))] == [True, False]
    assert form not in entry.subjects_for(staff("assistant"), COLLEGE)
    assert plan.visit.round.name not in str(list(exports.progress(plan.term).rows))
    browser = client_of(staff("office"))
    for path in ("/", "/rounds/", "/results/", "/chase/", f"/api/v1/rounds/?term={plan.term}"):
        page = browser.get(path)
        assert (page.status_code, plan.visit.round.name in page.text) == (200, False), path
    assert client_of(staff("assistant")).get(f"/rounds/{plan.visit.round_id}/").status_code == 404
    assert swept(response_days=365, quota_days=365) == []

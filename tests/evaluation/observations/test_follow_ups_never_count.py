from datetime import timedelta

import pytest
from django.utils import timezone

from common.errors import Refusal
from evaluation.models import Subject
from evaluation.observations import recording
from evaluation.observations.recording import NamedForm
from evaluation.paper import entry
from evaluation.questionnaires.answers import FilledForm
from monitoring.plans import plans
from tests.factories import observe, open_round, staff, subject_of
from tests.monitoring.cases import running_plan

pytestmark = pytest.mark.django_db


@pytest.fixture
def visit():
    leader = staff("leader")
    plan = running_plan(leader)
    plans.assign(plan, leader, plan.teacher.assignments.get(), staff("expert"), "expert")
    plan.refresh_from_db()
    return plan.visit


@pytest.fixture
def counting(visit):
    return subject_of(open_round(), visit.assignment, "expert")


def report_on(subject, days_ago=0):
    form = subject.part.questionnaire
    return NamedForm(
        form, FilledForm(b"\4" * len(form.questions)), timezone.localdate() - timedelta(days=days_ago)
    )


def test_every_way_to_the_class_leads_to_the_follow_ups_own_form(client_of, visit, counting):
    own, observer = Subject.objects.get(part__round=visit.round), client_of(visit.observer)
    assert [row.record for row in observer.get("/observe/").context["table"].rows] == [own]
    assert [one["id"] for one in observer.get("/api/v1/observations/").json()["results"]] == [own.pk]
    assert observer.get(f"/observe/{counting.pk}/").url == f"/observe/{own.pk}/"
    with pytest.raises(Refusal, match="is a follow-up"):
        recording.record(counting, visit.observer, report_on(counting))
    with pytest.raises(Refusal, match="online themselves"):
        entry.add_observation(counting, visit.observer, report_on(counting), staff("assistant"))


def test_the_followed_up_lesson_cannot_be_entered_again_to_count(visit, counting):
    own = Subject.objects.get(part__round=visit.round)
    recording.record(own, visit.observer, report_on(own))
    with pytest.raises(Refusal, match="on that day"):
        recording.record(counting, visit.observer, report_on(counting))


def test_earlier_visits_and_other_observers_still_count(visit, counting):
    other = staff("expert")
    other.visits.create(assignment=visit.assignment, party="expert")
    assert list(recording.to_rate(other)) == [counting]
    assert observe(counting.part.round, visit.assignment, rater=other)
    assert recording.record(counting, visit.observer, report_on(counting, days_ago=2))

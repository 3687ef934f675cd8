from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from common.errors import Refusal
from evaluation.models import Rating
from evaluation.observations import recording
from evaluation.observations.recording import NamedForm
from evaluation.paper import disputes, entry
from evaluation.questionnaires.answers import FilledForm
from evaluation.rounds import lifecycle
from scoring.publication import results
from tests.factories import class_rates, observe, open_round, publish, staff, subject_of, teach

pytestmark = pytest.mark.django_db


@pytest.fixture
def dispute():
    assignment = teach()
    subject = subject_of(open_round(), assignment, "expert")
    day = timezone.localdate() - timedelta(days=3)
    report = NamedForm(subject.part.questionnaire, FilledForm(bytes([1, 4, 4]), "Slow down"), day)
    rating = entry.add_observation(subject, staff("expert"), report, staff("assistant"))
    disputes.confirm_or_dispute(rating, is_right=False)
    return rating


@pytest.fixture
def retype(client_of, dispute):
    def send(path=None, **changes):
        form = {"questionnaire": dispute.questionnaire_id, "token": uuid4(), "line": "444"}
        form |= {"rater": dispute.rater.code, "visited_on": dispute.visited_on, **changes}
        return client_of(dispute.typist).post(path or disputes.page_of(dispute), form, follow=True).text

    return send


def standing():
    return list(Rating.objects.order_by("visited_on").values_list("rater", "visited_on"))


def test_the_office_is_told_of_a_dispute_before_it_publishes(dispute, retype, client_of):
    office = client_of(staff("office"))
    results.compute_draft(dispute.subject.part.round.term, None)
    assert "Disputed paper forms" in office.get("/results/publish/").text
    retype()
    assert "Disputed paper forms" not in office.get("/results/publish/").text


def test_a_visit_on_another_day_leaves_the_dispute_and_both_count(dispute, retype):
    observe(dispute.subject.part.round, dispute.subject.assignment, rater=dispute.rater)
    assert list(disputes.unsettled()) == [dispute]
    retype()
    assert standing() == [(dispute.rater_id, dispute.visited_on), (dispute.rater_id, timezone.localdate())]
    assert not disputes.unsettled()


def test_the_list_and_the_notice_lead_to_a_page_that_remembers_the_visit(client_of, dispute):
    typist, path = client_of(dispute.typist), disputes.page_of(dispute)
    assert (path in typist.get("/paper/").text, dispute.typist.notices.get().url) == (True, path)
    page = typist.get(path).text
    assert all(f'value="{kept}"' in page for kept in (dispute.rater.code, dispute.visited_on, "Slow down"))


def test_the_wrong_observer_is_put_right_after_the_close_and_only_once(dispute, retype):
    lifecycle.close_round(dispute.subject.part.round, None)
    right = staff("expert")
    retype(rater=right.code)
    assert "already been typed in again" in retype(rater=staff("expert").code)
    assert standing() == [(right.pk, dispute.visited_on)]


def test_a_dismissed_form_stays_void_and_lets_nothing_in(dispute, retype):
    lifecycle.close_round(dispute.subject.part.round, None)
    assert "dismissed" in retype(dismiss="", line="")
    assert "has closed" in retype(f"/paper/observations/{dispute.subject_id}/")
    assert (standing(), list(disputes.unsettled())) == ([], [])
    assert "stays void" in str(dispute.rater.notices.latest("pk"))


def test_after_publication_only_the_same_visit_can_be_typed_again(dispute, retype):
    class_rates(dispute.subject.assignment)
    publish()
    today = timezone.localdate()
    for day in (today, dispute.visited_on):
        with pytest.raises(Refusal, match="has closed"):
            recording.record(
                dispute.subject,
                dispute.rater,
                NamedForm(dispute.questionnaire, FilledForm(b"\5\5\5"), day),
            )
    assert "has closed" in retype(f"/paper/observations/{dispute.subject_id}/", visited_on=today)
    assert "cannot change" in retype(visited_on=today)
    assert "cannot change" in retype(rater=staff("expert").code)
    assert standing() == []
    retype()
    assert standing() == [(dispute.rater_id, dispute.visited_on)]


def test_the_visit_of_an_observer_who_has_left_is_not_lost(dispute, retype):
    dispute.rater.is_active = False
    dispute.rater.save()
    retype()
    assert standing() == [(dispute.rater_id, dispute.visited_on)]


def test_a_confirmation_from_a_stale_page_says_that_it_did_nothing(client_of, dispute):
    page = client_of(dispute.rater).post(
        f"/my/ratings/{dispute.pk}/", {"confirmation": "confirmed"}, follow=True
    )
    assert "nothing was changed" in page.text

from datetime import timedelta

import pytest
from django.utils import timezone

from evaluation.models import Rating
from evaluation.rounds import lifecycle
from tests.factories import DepartmentFactory, open_round, staff, subject_of, teach

pytestmark = pytest.mark.django_db


def form(**changes):
    return {"visited_on": timezone.localdate().isoformat(), "q1": "4", "q2": "3", "overall": "4", **changes}


@pytest.fixture
def assignment():
    return teach()


@pytest.fixture
def address(assignment):
    round_ = open_round()
    return lambda party: f"/observe/{subject_of(round_, assignment, party).pk}/"


@pytest.mark.parametrize(("role", "party"), [("teacher", "peer"), ("expert", "expert"), ("leader", "leader")])
def test_each_observer_rates_as_their_own_party_only(client_of, address, role, party):
    rater = staff(role)
    client = client_of(rater)
    assert address(party) in client.get("/observe/").text
    statuses = {
        other: client.post(address(other), form()).status_code
        for other in ("student", "peer", "expert", "leader")
    }
    assert statuses == {**dict.fromkeys(statuses, 404), party: 302}
    assert (Rating.objects.get().rater, bytes(Rating.objects.get().answers)) == (rater, bytes([4, 3, 4]))


def test_nobody_rates_their_own_teaching(client_of):
    own = teach(teacher=staff("teacher", "expert", "leader"))
    round_ = open_round()
    for party in ("peer", "expert", "leader"):
        assert (
            client_of(own.teacher).post(f"/observe/{subject_of(round_, own, party).pk}/", form()).status_code
            == 404
        )


def test_peers_and_leaders_of_another_department_find_nothing(client_of, address):
    nursing = DepartmentFactory(name="Nursing")
    assert client_of(staff("teacher", department=nursing)).get(address("peer")).status_code == 404
    assert client_of(staff("leader", scope=nursing)).get(address("leader")).status_code == 404


def test_an_expert_must_give_an_overall_rating(client_of, address):
    assert (
        "Give your overall rating"
        in client_of(staff("expert")).post(address("expert"), form(overall="")).text
    )
    assert client_of(staff("leader")).post(address("leader"), form(overall="")).status_code == 302


def test_one_visit_is_one_rating(client_of, address):
    client = client_of(staff("expert"))
    assert [client.post(address("expert"), form()).status_code for _ in range(2)] == [302, 302]
    assert "already rated" in client.post(address("expert"), form(q1="1")).text
    assert Rating.objects.count() == 1


@pytest.mark.parametrize(
    ("day", "fault"), [("2999-01-01", "future"), ("", "Give the date"), ("1990-05-05", "before this term")]
)
def test_a_visit_needs_a_real_date(client_of, address, day, fault):
    assert fault in client_of(staff("expert")).post(address("expert"), form(visited_on=day)).text


def test_a_closed_round_takes_no_rating(client_of, address):
    lifecycle.close_round(lifecycle.open_rounds().get(), None)
    assert "were not counted" in client_of(staff("expert")).post(address("expert"), form()).text
    assert not Rating.objects.exists()


def test_a_peer_cannot_pile_up_ratings_by_changing_the_date(client_of, address):
    client = client_of(staff("teacher"))
    client.post(address("peer"), form())
    yesterday = timezone.localdate() - timedelta(days=1)
    assert "already rated this class" in client.post(address("peer"), form(visited_on=yesterday)).text


def test_one_lesson_counts_once_whatever_the_raters_roles(client_of, address):
    client = client_of(staff("expert", "leader"))
    client.post(address("expert"), form())
    assert "already rated a visit" in client.post(address("leader"), form()).text

import pytest

from evaluation.models import Box, Rating
from evaluation.rounds import lifecycle
from tests.factories import DepartmentFactory, StudentFactory, open_round, staff, students_of, teach

pytestmark = pytest.mark.django_db
BALLOT = {"answers": {"q1": 5, "q2": None}, "comment": "Clear"}


@pytest.fixture
def assignment():
    return teach()


@pytest.fixture
def round_(assignment):
    return open_round()


def post(client, path, body):
    return client.post(f"/api/v1/{path}", body, content_type="application/json")


def test_a_student_lists_reads_and_casts_and_the_office_sees_the_count(client_of, assignment, round_):
    student = client_of(students_of(assignment)[0])
    [task] = student.get("/api/v1/ballots/").json()["results"]
    questions = student.get(f"/api/v1/questionnaires/{task['questionnaire']}/").json()["questions"]
    assert [(q["key"], q["top"]) for q in questions] == [("q1", 5), ("q2", 5), ("overall", 5)]
    assert [post(student, f"ballots/{task['id']}/", BALLOT).status_code for _ in range(2)] == [201, 200]
    assert post(client_of(StudentFactory()), f"ballots/{task['id']}/", BALLOT).status_code == 404

    progress = f"/api/v1/rounds/{round_.pk}/progress/"
    row = client_of(staff("office")).get(progress).json()["results"][0]
    assert (row["party"], row["invited"], row["submitted"]) == ("student", 5, 1)
    assert (
        client_of(staff("assistant", scope=DepartmentFactory(name="Nursing"))).get(progress).json()["count"]
        == 0
    )


@pytest.mark.parametrize(
    ("answers", "field"),
    [
        ({"q1": 6, "q2": 1}, "q1"),
        ({"q1": 5}, "q2"),
        ({"q1": 1, "q2": 1, "q9": 1}, "q9"),
        ({"q1": None, "q2": None}, "answers"),
        ([], "answers"),
    ],
)
def test_a_faulty_ballot_names_its_field(client_of, assignment, round_, answers, field):
    answer = post(
        client_of(students_of(assignment)[0]), f"ballots/{Box.objects.get().pk}/", {"answers": answers}
    )
    assert (answer.status_code, list(answer.json()["fields"])) == (400, [field])


def test_a_late_ballot_is_refused(client_of, assignment, round_):
    lifecycle.close_round(round_, None)
    answer = post(client_of(students_of(assignment)[0]), f"ballots/{Box.objects.get().pk}/", BALLOT)
    assert (answer.status_code, "not counted" in answer.json()["detail"]) == (400, True)


def test_an_observer_lists_and_rates(client_of, round_):
    leader = client_of(staff("leader"))
    [task] = leader.get("/api/v1/observations/").json()["results"]
    body = {**BALLOT, "strengths": "Lively"}
    assert [post(leader, f"observations/{task['id']}/", body).status_code for _ in range(2)] == [201, 200]
    assert (task["party"], Rating.objects.get().strengths) == ("leader", "Lively")

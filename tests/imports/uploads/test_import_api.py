import pytest

import imports.tasks  # noqa: F401 (registers the handler, as a worker does)
from accounts.models import Person
from campus.models import Mark
from common import jobs
from common.models import AuditEntry, FilePiece, Job
from evaluation.models import Box
from imports.uploads import pending
from tests.factories import questionnaire, staff, students_of, teach
from tests.imports.pages import files
from tests.imports.samples import roster

TERM = "2025-2026-1"
ROSTER = roster("M1-01,M1,Maths,Science,T1,Teacher,007,Li")


@pytest.fixture
def office(client_of):
    return client_of(staff("office", code="clerk"))


def upload(client, kind, text, **fields):
    return client.post("/api/v1/imports/", {"kind": kind, "term": TERM, "file": files(text), **fields})


def confirm(client, uploaded, **body):
    return client.post(f"{uploaded['Location']}confirmation/", body, "application/json")


def test_a_file_is_previewed_and_then_imported_once(office):
    uploaded = upload(office, "roster", ROSTER)
    assert (uploaded.status_code, uploaded.json()["state"], Person.objects.count()) == (201, "ready", 1)
    assert any(count["added"] for count in uploaded.json()["report"]["tallies"])
    assert [confirm(office, uploaded).json()["state"] for _ in range(2)] == ["imported", "imported"]
    assert (Person.objects.get(code="007").name, AuditEntry.objects.get().actor) == ("Li", "clerk")
    assert [row["state"] for row in office.get("/api/v1/imports/?kind=roster").json()["results"]] == [
        "imported"
    ]


def test_a_large_file_is_followed_while_a_worker_has_it(office, monkeypatch):
    monkeypatch.setattr(pending, "MAX_BYTES_IN_REQUEST", 0)
    uploaded = upload(office, "roster", ROSTER)
    assert (uploaded.json()["state"], confirm(office, uploaded).status_code) == ("working", 400)
    jobs.run(Job.objects.last().pk)
    assert confirm(office, uploaded).json()["state"] == "working"
    jobs.run(Job.objects.last().pk)
    assert office.get(uploaded["Location"]).json()["state"] == "imported"


def test_faults_name_their_row_and_column_and_bar_the_import(office):
    uploaded = upload(office, "people", "id,name,kind\n1,Li,student\n2,Wu,robot")
    [fault] = uploaded.json()["report"]["faults"]
    assert (uploaded.json()["state"], fault["row"], fault["column"]) == ("refused", 3, "kind")
    assert confirm(office, uploaded).status_code == 400


def test_an_open_question_is_answered_by_a_field(office):
    [question] = upload(office, "people", "id,name\n1,Li").json()["report"]["questions"]
    confirm(office, upload(office, "people", "id,name\n1,Li", **{f"answer:{question['name']}": "student"}))
    assert Person.objects.get(code="1").kind == "student"


@pytest.mark.parametrize(("kind", "text", "field"), [("ratings", "x", "kind"), ("people", "", "file")])
def test_a_faulty_request_names_its_field(office, kind, text, field):
    assert list(upload(office, kind, text).json()["fields"]) == [field]


def test_a_teacher_imports_only_marks_and_only_their_own(client_of):
    own, other = teach(1), teach(1)
    teacher = client_of(own.teacher)

    def marks(of):
        return upload(
            teacher, "marks", f"section,student_id,total\n{of.section},{students_of(of)[0].code},80"
        )

    assert upload(teacher, "roster", ROSTER).status_code == 403
    assert marks(other).json()["state"] == "refused"
    confirm(teacher, marks(own))
    assert Mark.objects.get().enrolment.section == own.section


def test_ratings_take_one_step_and_are_never_stored(office):
    assignment, form = teach(), questionnaire()

    def send(answer, **fields):
        row = f"{assignment.section},{assignment.teacher.code},student,5,{answer}\n"
        text = "section,teacher_id,party,q1,q2\n" + row * 5
        body = {"term": TERM, "questionnaire": form.name, "file": files(text), **fields}
        return office.post("/api/v1/imports/ratings/", body)

    assert "Row 2" in send(9).json()["detail"]
    assert (send(4, dry_run="true").json()["is_imported"], Box.objects.count()) == (False, 0)
    assert (send(4).json()["is_imported"], Box.objects.get().count) == (True, 5)
    assert [send(3, replace=wish).status_code for wish in ("0", "true")] == [400, 200]
    assert not FilePiece.objects.exists()

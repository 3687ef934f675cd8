import pytest

import imports.tasks  # noqa: F401 (registers the handler, as a worker does)
from campus.models import Enrolment
from common import jobs
from common.models import Job
from evaluation.models import Box
from imports.uploads import pending
from tests.factories import questionnaire
from tests.imports.pages import files, press, upload
from tests.imports.samples import RATINGS, attending, everything, roster
from tests.imports.uploads.test_import_api import TERM, confirm
from tests.imports.uploads.test_import_api import upload as upload_by_api

pytestmark = pytest.mark.usefixtures("class_of_two")

DONE, CHANGED = "The import is done", "have changed since the preview"
QUESTIONS = "key,dimension,text,weight\nq1,D,Clear,1\nq2,D,Kind,"


def enrolled():
    return Enrolment.objects.filter(ended_at=None).count()


@pytest.mark.parametrize(
    ("kind", "file", "meanwhile"),
    [
        ("roster", attending(1), attending(*range(3, 23))),
        ("people", "学号,姓名\nS1,Wu", "学号,姓名\nS9,Xu"),
        ("marks", "section,student_id,total\nA,S1,70", "section,student_id,total\nA,S1,95"),
        ("clubs", "club,student_id\nChess,S1", "club,student_id\nChess,S2"),
        ("measures", "section,attendance\nA,90%", "section,attendance\nA,80%"),
        ("questionnaire", QUESTIONS + "1", QUESTIONS + "2"),
    ],
    ids=lambda value: value if value.isalpha() else "",
)
def test_changed_records_get_a_new_preview_which_can_be_confirmed(office, load, kind, file, meanwhile):
    preview = upload(office, kind, file)
    load(kind, meanwhile)
    before = everything()
    again = press(office, preview, "import", remove_missing="on")
    assert (CHANGED in again.text, "Old ones removed" in again.text, everything()) == (True, False, before)
    assert CHANGED in press(office, preview, "import", remove_missing="on").text  # The old tab once more.
    assert DONE in press(office, again, "import", remove_missing="on").text


def test_a_change_that_the_file_does_not_touch_is_no_obstacle(office, load):
    preview = upload(office, "roster", attending(1))
    load("roster", roster("B,C,Maths,Science,T2,Ma,S3,Wu"))
    assert (DONE in press(office, preview, "import", remove_missing="on").text, enrolled()) == (True, 2)


def test_a_worker_compares_when_it_writes(office, load, monkeypatch):
    monkeypatch.setattr(pending, "MAX_BYTES_IN_REQUEST", 0)
    address = upload(office, "roster", attending(1)).wsgi_request.path
    jobs.run(Job.objects.latest("pk").pk)
    press(office, office.get(address), "import", remove_missing="on")
    load("roster", attending(3))
    jobs.run(Job.objects.latest("pk").pk)
    assert (CHANGED in office.get(address).text, enrolled()) == (True, 3)


def test_the_api_takes_a_new_preview_only_by_its_stamp(office, load):
    uploaded = upload_by_api(office, "roster", attending(1))
    load("roster", attending(3))
    old = uploaded.json()["report"]["stamp"]
    for body in ({}, {}, {"stamp": old}):
        assert (confirm(office, uploaded, remove_missing=True, **body).status_code, enrolled()) == (400, 3)
    report = office.get(uploaded["Location"]).json()["report"]
    assert len(report["missing"]) == 2
    state = confirm(office, uploaded, remove_missing=True, stamp=report["stamp"]).json()["state"]
    assert (state, enrolled()) == ("imported", 1)


def test_ratings_that_came_after_the_preview_are_not_replaced_unseen(office, load):
    questionnaire("Q")
    file = RATINGS + "A,T1,student,5,5,5"
    preview = upload(office, "ratings", file, replace="on")

    def by_api(**more):
        fields = {"term": TERM, "questionnaire": "Q", "replace": True, "file": files(file), **more}
        return office.post("/api/v1/imports/ratings/", fields)

    stamp = by_api(dry_run=True).json()["stamp"]
    load("ratings", RATINGS + "A,T1,student,1,1,1\nA,T1,student,2,2,2")
    assert CHANGED in press(office, preview, "import", file).text
    assert (CHANGED in by_api(stamp=stamp).text, Box.objects.get().count) == (True, 2)

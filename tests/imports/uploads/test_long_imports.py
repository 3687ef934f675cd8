import pytest
from django.utils import timezone

from accounts.models import Role
from campus.models import Enrolment
from common import jobs
from common.models import FilePiece, Job
from imports import tasks
from imports.models import PendingImport
from imports.uploads import pending
from tests.imports.pages import press, upload
from tests.imports.samples import roster

ROSTER = roster("A,C,Maths,Science,T1,Li,S1,Wu")


@pytest.fixture(autouse=True)
def _every_file_is_long(monkeypatch):
    monkeypatch.setattr(pending, "MAX_BYTES_IN_REQUEST", 0)


def work(client, page):
    assert "progressbar" in page.text
    jobs.run(Job.objects.latest("pk").pk)
    return client.get(page.wsgi_request.path)


def test_a_worker_checks_and_then_imports(office):
    preview = work(office, upload(office, "roster", ROSTER))
    assert not Enrolment.objects.exists()
    press(office, preview, "import")
    assert "The import is done" in work(office, press(office, preview, "import")).text
    assert (Job.objects.count(), Enrolment.objects.count(), FilePiece.objects.count()) == (2, 1, 0)


def test_the_page_says_what_happens_during_the_write_of_a_preview_and_of_an_import(office):
    def while_writing(page):
        job = Job.objects.latest("pk")
        finish = pending.run(jobs.Attempt(job))
        text = office.get(page.wsgi_request.path).text
        finish()
        Job.objects.update(state=Job.State.DONE)
        assert ("in one step" in text, "aria-valuenow" in text) == (True, False)
        return text

    page = upload(office, "roster", ROSTER)
    assert "Trying the changes out" in while_writing(page)
    assert "Writing the records" in while_writing(press(office, office.get(page.wsgi_request.path), "import"))


def test_a_worker_reports_faults(office):
    assert "Row 2, column G" in work(office, upload(office, "roster", ROSTER.replace("S1", "2E+11"))).text


def test_a_worker_does_not_import_for_someone_who_has_lost_the_right(office):
    press(office, work(office, upload(office, "roster", ROSTER)), "import")
    Role.objects.all().delete()
    jobs.run(Job.objects.latest("pk").pk)
    assert (Job.objects.latest("pk").state, Enrolment.objects.count()) == ("failed", 0)


def test_uploads_are_cleared_after_a_day_or_when_discarded(office):
    page = work(office, upload(office, "roster", ROSTER))
    upload(office, "roster", ROSTER)
    press(office, page, "discard")
    tasks.clear_old_uploads()
    assert FilePiece.objects.count() == 1
    PendingImport.objects.update(created_at=timezone.now() - pending.KEPT_FOR)
    tasks.clear_old_uploads()
    assert not FilePiece.objects.exists()

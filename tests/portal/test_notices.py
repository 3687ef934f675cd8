import pytest
from django.core import mail

from accounts import tasks
from accounts.notices import notices
from common.models import Job
from evaluation.rounds import lifecycle
from imports.models import PendingImport
from imports.uploads import pending
from monitoring.appeals import appeals
from nnmodel.registry import promotion
from nnmodel.training import training_jobs
from tests.factories import class_rates, open_round, staff, teach
from tests.monitoring.cases import low_alert, swept, told

pytestmark = pytest.mark.django_db


def test_a_closed_formative_round_is_announced_once_to_those_with_something_to_read():
    heard, withheld = teach(), teach()
    round_ = open_round(kind="formative", name="Midterm")
    class_rates(heard)
    class_rates(withheld, count=2)
    swept()
    assert told(heard.teacher) == []
    lifecycle.close_round(round_, None)
    swept()
    swept()
    assert (told(heard.teacher), told(withheld.teacher)) == (["Your feedback from “Midterm” is ready."], [])


def test_every_page_counts_the_unread_and_opening_a_notice_reads_it(client_of):
    person = staff("teacher")
    for _ in range(2):
        notices.send([person.pk], "Look", "/plans/")
    browser, first = client_of(person), person.notices.earliest("pk")
    assert all("<b>2<" in browser.get(path).text for path in ("/", "/plans/", "/notices/"))
    assert client_of(staff()).get(f"/notices/{first.pk}/").status_code == 404
    assert browser.get(f"/notices/{first.pk}/").url == "/plans/"
    assert "<b>1<" in browser.get("/plans/").text


def test_an_email_is_in_both_languages(settings):
    settings.EMAIL_HOST, settings.PUBLIC_URL = "localhost", "https://example.org"
    notices.send([staff(email="someone@example.org").pk], "Your improvement plan is closed.", "/plans/")
    tasks.send_emails()
    chinese, english, link = mail.outbox[0].body.split("\n\n")
    assert ("整改" in chinese, english, link) == (
        True,
        "Your improvement plan is closed.",
        "https://example.org/plans/",
    )


def test_a_failed_job_is_told_once_to_whoever_asked_for_it_or_else_to_the_office():
    importer, trainer, office = staff("teacher"), staff("office"), staff("office")

    def failed(kind, **arguments):
        return Job.objects.create(kind=kind, state=Job.State.FAILED, arguments=arguments)

    PendingImport.objects.create(owner=importer, kind="marks", job=failed(pending.JOB_KIND))
    (
        failed(training_jobs.KIND, actor=trainer.pk),
        failed(training_jobs.CHECK_KIND),
        failed(promotion.REFRESH_KIND),
    )
    swept(), swept()
    assert told(importer) == ["Your import has failed, and nothing was changed."]
    assert (len(told(trainer)), told(office)) == (2, ["A job on the models has failed."])


def test_acting_on_a_case_reads_the_notices_about_it_and_no_others(client_of):
    alert, clerk = low_alert(), staff("office")
    appeal = appeals.lodge(alert.teacher, alert.term, "other", "It is wrong")
    notices.send([clerk.pk], "Look", "/plans/")
    assert notices.count_unread(clerk) == 2
    client_of(clerk).post(appeal.get_absolute_url(), {"action": "reject", "reject-note": "It is right"})
    assert [str(notice) for notice in notices.unread(clerk)] == ["Look"]

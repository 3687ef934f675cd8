from smtplib import SMTPDataError

import pytest
from django.core import mail

from accounts import notices
from accounts.models import Notice
from common.errors import Refusal
from evaluation import rounds
from monitoring.follow_up import replies
from tests.factories import StudentFactory, class_rates, open_round, staff, students_of, subject_of, teach
from tests.monitoring.cases import FINE, publish, swept, told
from tests.scoring.terms import rated

pytestmark = pytest.mark.django_db


def test_the_whole_class_hears_once_of_a_reply_and_nobody_else_reads_it(
    client_of, django_assert_max_num_queries
):
    assignment = rated(*FINE, students=6)
    publish()
    path, browser = f"/my/replies/{assignment.subjects.get().pk}/", client_of(assignment.teacher)
    for text in ("First words", "More <exercises>"):
        browser.post(path, {"text": text})
    student = client_of(students_of(assignment)[-1])
    student.get("/")
    with django_assert_max_num_queries(5):
        assert student.get("/").text.count("has replied") == 1
    assert "More &lt;exercises" in student.get("/replies/").text
    assert "exercises" not in client_of(StudentFactory()).get("/replies/").text
    assert client_of(staff("teacher")).get(path).status_code == 404
    browser.post(path, {"text": "More", "delete": ""})
    assert "No replies yet" in student.get("/replies/").text


def test_a_reply_waits_for_the_results_and_never_canvasses():
    assignment = teach()
    teacher, round_ = assignment.teacher, open_round(kind="formative")
    class_rates(assignment)
    subject = subject_of(round_, assignment, "student")
    with pytest.raises(Refusal, match="once you may read"):
        replies.post(subject, teacher, "Thanks")
    rounds.close_round(round_, None)
    counting = open_round()
    with pytest.raises(Refusal, match="rating you now"):
        replies.post(subject, teacher, "Be kind")
    class_rates(assignment)
    rounds.close_round(counting, None)
    assert list(replies.answerable(teacher)) == [subject]


def test_a_closed_formative_round_is_announced_once_to_those_with_something_to_read():
    heard, withheld = teach(), teach()
    round_ = open_round(kind="formative", name="Midterm")
    class_rates(heard)
    class_rates(withheld, count=2)
    swept()
    assert told(heard.teacher) == []
    rounds.close_round(round_, None)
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


def test_an_email_that_is_refused_for_good_does_not_hold_up_the_next(settings, monkeypatch):
    settings.EMAIL_HOST, send_mail = "localhost", mail.send_mail

    def refuse_spam(subject, text, *arguments, **options):
        if "Spam" in text:
            raise SMTPDataError(554, b"Refused")
        send_mail(subject, text, *arguments, **options)

    monkeypatch.setattr(mail, "send_mail", refuse_spam)
    for message in ("Spam", "News"):
        notices.send([staff(email="someone@example.org").pk], message)
    notices.send_emails()
    assert [email.body.strip() for email in mail.outbox] == ["News"]
    assert not Notice.objects.filter(awaits_email=True).exists()

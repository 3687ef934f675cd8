import pytest

from common.errors import Refusal
from evaluation.rounds import lifecycle
from monitoring.models import Reply
from monitoring.replies import replies
from tests.factories import (
    DepartmentFactory,
    StudentFactory,
    class_rates,
    open_round,
    staff,
    students_of,
    subject_of,
    teach,
)
from tests.monitoring.cases import FINE, publish, told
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
    browser.post(Reply.objects.get().get_absolute_url(), {"action": "withdraw"})
    assert "No replies yet" in student.get("/replies/").text


def test_a_reply_waits_for_the_results_and_never_canvasses():
    assignment = teach()
    teacher, round_ = assignment.teacher, open_round(kind="formative")
    class_rates(assignment)
    subject = subject_of(round_, assignment, "student")
    with pytest.raises(Refusal, match="once you may read"):
        replies.post(subject, teacher, "Thanks")
    lifecycle.close_round(round_, None)
    counting = open_round()
    with pytest.raises(Refusal, match="rating you now"):
        replies.post(subject, teacher, "Be kind")
    class_rates(assignment)
    lifecycle.close_round(counting, None)
    assert list(replies.answerable(teacher)) == [subject]


def test_a_class_whose_box_is_withheld_has_said_nothing_to_reply_to():
    assignment = rated(5, 5, 5)
    rated(*FINE)
    publish()
    assert not replies.answerable(assignment.teacher)


def test_the_office_takes_a_reply_down_until_it_allows_a_new_one(client_of):
    teacher, office = staff("teacher", "office"), staff("office")
    student = students_of(rated(*FINE, teacher=teacher))[0]
    publish()
    subject = replies.answerable(teacher).get()
    for text in ("You are all lazy", "Thanks"):
        replies.post(subject, teacher, text)
    reply = Reply.objects.get()
    path = reply.get_absolute_url()
    assert path in client_of(office).get("/class-replies/").text
    assert "all lazy" in client_of(office).get(path).text
    client_of(office).post(path, {"action": "remove", "remove-note": "Keep it civil"})
    assert (list(replies.for_student(student)), "taken down" in told(teacher)[-1]) == ([], True)
    assert "Keep it civil" in client_of(teacher).get(f"/my/replies/{subject.pk}/", follow=True).text
    with pytest.raises(Refusal):
        replies.post(subject, teacher, "Again")
    for person in (teacher, staff("office", scope=DepartmentFactory(name="Arts"))):
        with pytest.raises(Refusal, match="own case"):
            replies.moderate(replies.ALLOW, reply, person)
    replies.moderate(replies.ALLOW, reply, office)
    assert not replies.for_student(student)
    replies.post(subject, teacher, "Sorry")
    assert [one.text for one in replies.for_student(student)] == ["Sorry"]

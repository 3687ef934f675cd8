from datetime import timedelta

import pytest
from django.db.models import F

from evaluation.models import Comment, Round
from tests.factories import cast, open_round, publish, staff, students_of, teach

pytestmark = pytest.mark.django_db


@pytest.fixture
def assignment():
    assignment = teach(teacher=staff("teacher", "office"))
    open_round(moderation_days=3)
    for student, words in zip(
        students_of(assignment), ["Kind words", "Rude one", "Rude two", "I sit in front", ""], strict=True
    ):
        cast(student, assignment, comment=words)
    publish()
    return assignment


@pytest.fixture
def page(assignment):
    return f"/rounds/{Round.objects.get().pk}/comments/"


def test_scores_do_not_wait_and_hidden_comments_never_arrive(client_of, assignment, page):
    teacher, office = client_of(assignment.teacher), client_of(staff("office"))
    waiting = teacher.get("/my/results/").text
    assert ("95.00" in waiting, "Kind words" in waiting, "with the office" in waiting) == (True, False, True)
    office.post(page + "?q=rude", {"action": "hide-found"})
    office.post(page, {"action": "hide", "comment": Comment.objects.get(text__contains="front").pk})
    office.post(page + "release/")
    released = teacher.get("/my/results/").text
    assert [words in released for words in ("Kind words", "Rude", "in front")] == [True, False, False]


def test_comments_arrive_by_themselves_when_the_delay_ends(client_of, assignment):
    Round.objects.update(closes_at=F("closes_at") - timedelta(days=3))
    assert "Kind words" in client_of(assignment.teacher).get("/my/results/").text


def test_nobody_moderates_or_previews_comments_about_themselves(client_of, assignment, page):
    insider = client_of(assignment.teacher)
    assert "Kind words" not in insider.get(page).text
    insider.post(page, {"action": "hide", "comment": Comment.objects.values_list("pk", flat=True)})
    assert not Comment.objects.filter(is_hidden=True).exists()
    insider.post(page + "release/")
    assert "Kind words" not in insider.get("/my/results/").text

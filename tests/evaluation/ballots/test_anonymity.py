from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from evaluation.ballots import boxes, released
from evaluation.models import Box, Comment, Part, Receipt
from evaluation.questionnaires.answers import FilledForm
from evaluation.rounds import lifecycle
from tests.factories import cast, class_rates, open_round, students_of, teach

vectors = st.lists(st.lists(st.integers(0, 5), min_size=3, max_size=3).map(bytes), max_size=30)


@given(vectors.flatmap(lambda ballots: st.tuples(st.just(ballots), st.permutations(ballots))))
def test_a_box_does_not_remember_the_order_of_its_ballots(orders):
    packed = b""
    for vector in orders[1]:
        packed = boxes.with_vector(packed, vector)
    assert packed == boxes.pack([FilledForm(vector) for vector in orders[0]])[0]


def test_two_classes_that_swap_who_said_what_leave_equal_boxes(db):
    first, second = teach(3), teach(3)
    open_round()
    answers, comments = [(1, 2, 3), (5, 5, 5), (3, 1, 2)], ["b", "c", "a"]
    for student, vector, comment in zip(students_of(first), answers, comments, strict=True):
        cast(student, first, vector, comment)
    for student, vector, comment in zip(students_of(second), answers[::-1], sorted(comments), strict=True):
        cast(student, second, vector, comment)
    one, other = Box.objects.all()
    assert (bytes(one.answers), one.comments) == (bytes(other.answers), other.comments)


def test_a_receipt_holds_nothing_but_who_and_where():
    assert {field.name for field in Receipt._meta.fields} == {"id", "box", "rater", "token"}


def test_answers_are_read_only_from_sealed_boxes_that_reach_the_floor(db):
    enough, too_few = teach(), teach()
    round_ = open_round()
    class_rates(enough, comment="Released")
    class_rates(too_few, count=4, comment="Withheld")
    assert list(released.box_answer_sets(Part.objects.all())) == []
    assert not Comment.objects.exists()
    lifecycle.close_round(round_, None)
    assert [answer_set.assignment_id for answer_set in released.box_answer_sets(Part.objects.all())] == [
        enough.pk
    ]
    assert list(Comment.objects.values_list("text", flat=True)) == ["Released"] * 5


def test_a_box_past_its_deadline_is_sealed_by_its_first_reader(db):
    assignment = teach()
    open_round()
    class_rates(assignment)
    Box.objects.update(deadline=timezone.now() - timedelta(seconds=1))
    assert len(list(released.box_answer_sets(Part.objects.all()))) == 1
    assert Box.objects.get().is_sealed


@pytest.mark.parametrize(
    ("answering", "shown"), [(4, ([0, 0, 25], [0, 0, 5])), (5, ([25, 10, 25], [5, 5, 5]))]
)
def test_an_indicator_with_too_few_answers_has_no_figure(db, answering, shown):
    assignment = teach()
    round_ = open_round()
    for position, student in enumerate(students_of(assignment)):
        cast(student, assignment, (5, 2 if position < answering else 0, 5))
    lifecycle.close_round(round_, None)
    [answer_set] = released.box_answer_sets(Part.objects.all())
    assert answer_set.question_sums() == shown

import pytest

from campus.models import Mark, Section
from evaluation.rounds import lifecycle
from tests.factories import cast, give_marks, open_round, staff, students_of, teach

pytestmark = pytest.mark.django_db


@pytest.fixture
def assignment():
    return teach(2)


def enter(client, assignment, **typed):
    """Each keyword is a cell of the first student, as typed over an empty grid."""
    first = assignment.section.enrolments.earliest("pk").pk
    return client.post(
        f"/marks/{assignment.section_id}/enter/", {f"{cell}-{first}": text for cell, text in typed.items()}
    )


def test_two_teachers_fill_in_one_grid_without_undoing_each_other(client_of, assignment):
    co_teacher = teach(0, section=assignment.section).teacher
    enter(client_of(assignment.teacher), assignment, coursework="８５.0", exam="")
    enter(client_of(co_teacher), assignment, coursework="", exam="缓考")
    assert Mark.objects.values_list("coursework", "exam", "total").get() == ("85", "缓考", "")


@pytest.mark.parametrize(
    ("cells", "fault"),
    [({"exam": "805"}, "out of range"), ({"exam": "90", "coursework": "免修"}, "ambiguous")],
)
def test_a_faulty_cell_saves_nothing_and_stays_as_typed(client_of, assignment, cells, fault):
    page = enter(client_of(assignment.teacher), assignment, **cells).text
    assert (fault in page, f'value="{cells["exam"]}"' in page, Mark.objects.exists()) == (True, True, False)


def test_the_grid_is_closed_to_other_teachers_and_once_locked(client_of, assignment):
    assert enter(client_of(staff("teacher")), assignment, exam="90").status_code == 404
    Section.objects.update(marks_state=Section.Marks.LOCKED)
    assert "are locked" in enter(client_of(assignment.teacher), assignment, exam="90").text


def test_a_student_sees_a_mark_only_after_rating_or_the_close(client_of, assignment):
    give_marks(assignment, ("77", "77"), ("77", "77"))
    rater, idler = students_of(assignment)

    def sees():
        return [">77<" in client_of(student).get("/my/marks/").text for student in (rater, idler)]

    assert sees() == [False, False]
    round_ = open_round()
    cast(rater, assignment)
    assert sees() == [True, False]
    lifecycle.close_round(round_, None)
    assert sees() == [True, True]

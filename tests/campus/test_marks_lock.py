import pytest
from django.utils import timezone

from campus.models import Section
from campus.sections import teaching
from common.errors import Refusal
from common.models import AuditEntry
from tests.factories import DepartmentFactory, give_marks, staff, teach

pytestmark = pytest.mark.django_db


def state_of(assignment):
    return Section.objects.get(pk=assignment.section_id).marks_state


@pytest.fixture
def marked():
    assignment = teach()
    give_marks(assignment, ("80", "70"))
    return assignment


def test_locked_marks_do_not_change_until_the_office_unlocks_them(client_of, marked):
    sheet = f"/marks/{marked.section_id}/"
    client_of(marked.teacher).post(sheet + "close/")
    with pytest.raises(Refusal, match="locked"):
        give_marks(marked, ("10", "10"))
    client_of(marked.teacher).post(sheet, {"reason": "Mine"})
    client_of(staff("office")).post(sheet, {"reason": ""})
    assert state_of(marked) == Section.Marks.LOCKED
    client_of(staff("office")).post(sheet, {"reason": "A script was misread"})
    assert state_of(marked) == Section.Marks.UNLOCKED
    assert AuditEntry.objects.last().note == "A script was misread"


def test_nobody_unlocks_their_own_section(client_of):
    own = teach(teacher=staff("teacher", "office"))
    Section.objects.update(marks_state=Section.Marks.LOCKED)
    assert "someone else" in client_of(own.teacher).post(f"/marks/{own.section_id}/", {"reason": "Mine"}).text


def test_a_teacher_cannot_skip_the_wait_by_giving_no_marks(client_of):
    own = teach(teacher=staff("teacher", "office"))
    for data in ({}, {"unmarked": ""}):
        client_of(own.teacher).post(f"/marks/{own.section_id}/close/", data)
    assert state_of(own) == Section.Marks.UNLOCKED


def test_the_office_locks_in_bulk_within_its_scope(client_of, marked):
    unmarked, elsewhere = teach(), teach(department=DepartmentFactory(name="Nursing"))
    give_marks(elsewhere, ("80", "70"))
    office = client_of(staff("office", scope=marked.section.department))
    office.post("/marks/close/")
    office.post("/marks/close/", {"unmarked": ""})
    assert [state_of(a) for a in (marked, unmarked, elsewhere)] == ["locked", "none", "unlocked"]
    assert office.get(f"/marks/{elsewhere.section_id}/").status_code == 404


def test_a_teacher_without_a_department_belongs_where_they_teach_most_students():
    teacher, nursing = staff("teacher", department=None), DepartmentFactory(name="Nursing")
    teach(2, teacher), teach(2, teacher)
    largest = teach(5, teacher, department=nursing)
    assert teaching.home_departments(largest.section.term) == {teacher.pk: nursing.pk}
    for ending, home in (
        (teacher.assignments.filter(pk=largest.pk), DepartmentFactory()),
        (teacher.assignments, nursing),
    ):
        ending.update(ended_at=timezone.now())
        assert teaching.home_departments(largest.section.term) == {teacher.pk: home.pk}

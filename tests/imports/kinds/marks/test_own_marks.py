"""Marks that a teacher or a department's office imports."""

import pytest

from accounts.models import Department, Person
from campus.models import Mark, Section
from tests.factories import staff
from tests.imports.pages import press, upload
from tests.imports.samples import roster

HEADER = "section,student_id,total\n"


@pytest.fixture
def teacher(load, client_of):
    load("roster", roster("A,C1,Maths,Science,T1,Li,S1,Wu", "B,C2,Art,Arts,T2,Xu,S2,He"))
    return client_of(Person.objects.get(code="T1"))


def address(code):
    return f"/imports/marks/?section={Section.objects.get(code=code).pk}"


def test_a_teacher_imports_their_own_section_and_its_sheet_imports_again(teacher):
    press(teacher, upload(teacher, "marks", "学号,总评\nS1,80", address=address("A")), "import")
    assert Mark.objects.get().total == "80"
    sheet = teacher.get(address("A") + "&template=1").content
    assert "nothing new" in upload(teacher, "marks", sheet, address=address("A")).text


def test_another_section_is_answered_as_one_that_does_not_exist(teacher):
    assert (
        teacher.get(address("B")).status_code == teacher.get("/imports/marks/?section=x").status_code == 404
    )
    page = upload(teacher, "marks", HEADER + "A,S1,80\nB,S2,80\nZ,S2,80", address="/imports/marks/")
    [group] = {
        fault.cause.replace(" B ", " Z ")
        for group in page.context["fault_groups"]
        for fault in group["shown"]
    }
    assert "has no section Z" in group
    press(teacher, page, "import")
    assert not Mark.objects.exists()


def test_a_departments_office_imports_its_own_sections_only(teacher, client_of):
    clerk = client_of(staff("office", scope=Department.objects.get(name="Arts")))
    for row in ("A,S1,80", "B,S2,70"):
        press(clerk, upload(clerk, "marks", HEADER + row, address="/imports/marks/"), "import")
    assert Mark.objects.get().total == "70"


def test_a_section_that_is_locked_after_the_preview_stays_as_it_is(teacher):
    preview = upload(teacher, "marks", HEADER + "A,S1,80", address=address("A"))
    Section.objects.update(marks_state=Section.Marks.LOCKED)
    assert "are locked" in press(teacher, preview, "import").text
    assert not Mark.objects.exists()


def test_an_upload_is_its_owners_alone(teacher, office):
    path = upload(teacher, "marks", HEADER + "A,S1,800", address=address("A")).wsgi_request.path
    assert office.get(path).status_code == office.get(path + "faults/").status_code == 404

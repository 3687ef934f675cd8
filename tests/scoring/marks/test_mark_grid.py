import pytest

from campus.models import Enrolment, Mark, Section
from tests.campus.test_changing_sections import fields_of
from tests.factories import StudentFactory, give_marks, staff, teach

pytestmark = pytest.mark.django_db


class Grid:
    def __init__(self, client_of, size):
        self.assignment = teach(size)
        self.rows = list(Enrolment.objects.order_by("student__code").values_list("pk", flat=True))
        self.client, self.address = (
            client_of(self.assignment.teacher),
            f"/marks/{self.assignment.section_id}/enter/",
        )

    def open(self):
        return self.client.get(self.address)

    def save(self, page, row=0, **cells):
        typed = {f"{cell}-{self.rows[row]}": text for cell, text in cells.items()}
        return self.client.post(self.address, fields_of(page) | typed, follow=True)


@pytest.fixture
def grid(client_of):
    return Grid(client_of, 2)


def stored():
    return Mark.objects.values_list("coursework", "exam", "total").get()


def test_a_full_page_is_saved_whole_though_a_student_was_added(client_of):
    grid = Grid(client_of, 150)
    page = grid.open()
    Enrolment.objects.create(section=grid.assignment.section, student=StudentFactory(code="1"))
    assert "The class has changed" in grid.save(page, 149, exam="88").text
    assert Mark.objects.get(enrolment=grid.rows[149]).exam == "88"


def test_a_mark_for_a_student_who_has_left_is_not_dropped_in_silence(grid):
    page = grid.open()
    Enrolment.objects.filter(pk=grid.rows[0]).update(ended_at="2025-10-01T00:00Z")
    refused = grid.save(page, exam="88")
    assert ("has left the section" in refused.text, Mark.objects.exists()) == (True, False)
    assert "Saved." in grid.save(refused, exam="").text


def test_the_second_to_change_a_cell_is_asked(grid):
    page = grid.open()
    grid.save(page, coursework="70", exam="60")
    asked = grid.save(page, exam="90")
    assert ("changed this to “60”" in asked.text, stored()) == (True, ("70", "60", ""))
    grid.save(asked)
    assert stored() == ("70", "90", "")


@pytest.mark.parametrize(
    ("before", "typed", "total", "message"),
    [
        (("50", "42", "45"), {"exam": "95"}, "", "now computed"),
        (("50", "42", "45"), {"exam": "95", "total": "80"}, "80", "Saved."),
        (("", "", "45"), {"coursework": "50", "exam": "95"}, "45", "still stands"),
    ],
)
def test_an_old_total_does_not_hide_a_corrected_mark(grid, before, typed, total, message):
    Mark(grid.rows[0], *before).save()
    assert message in grid.save(grid.open(), **typed).text
    assert stored() == ("50", "95", total)


def test_lock_them_all_keeps_to_the_filter_and_to_sheets_with_marks(client_of):
    for code, cells in (("A-1", ("70", "80")), ("A-2", ("", "")), ("B-1", ("70", "80"))):
        give_marks(teach(1, code=code), cells)
    office = client_of(staff("office"))
    page = office.get("/marks/?q=A-")
    assert [row.marked for row in page.context["table"].data] == [1, 0]
    office.post("/marks/close/?q=A-", fields_of(page))
    assert [section.code for section in Section.objects.filter(marks_state="locked")] == ["A-1"]


@pytest.mark.parametrize("address", ["/marks/", "/marks/{}/"])
def test_marks_that_came_after_the_page_are_not_locked_unseen(client_of, address):
    first, second = teach(1), teach(1)
    give_marks(first, ("70", "80"))
    office, address = client_of(staff("office")), address.format(first.section_id)
    fields = fields_of(office.get(address))
    for assignment in (first, second):
        give_marks(assignment, ("10", "20"))
    assert "has changed since" in office.post(f"{address}close/", fields, follow=True).text
    assert not Section.objects.filter(marks_state="locked").exists()

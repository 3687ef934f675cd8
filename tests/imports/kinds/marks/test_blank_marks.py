import pytest

from campus.models import Mark

pytestmark = pytest.mark.usefixtures("class_of_two")


def test_blank_rows_of_a_register_are_no_marks(load):
    register = "section,student_id,total\nA,S1,{}\nA,S2,"
    assert (load("marks", register.format("")).has_changes, Mark.objects.exists()) == (False, False)
    summary = load("marks", register.format(70))
    assert (summary.counts[0].added, "Rows without any mark: 1." in summary.notes) == (1, True)

import pytest

from tests.imports.builders import as_csv, grid
from tests.imports.samples import marks_by_student, roster


@pytest.fixture(autouse=True)
def section(load):
    load("roster", roster("A,C1,Maths,Science,T1,Li,2401,Wu", "A,C1,Maths,Science,T1,Li,2402,He"))


@pytest.mark.parametrize(
    "text",
    [
        "学号|平时成绩(30分)|期末成绩(满分70)\n2401|24|63",
        "学号|平时成绩×0.3|70%期末成绩\n2401|24|63",
        "学号|平时成绩|期末成绩\n2401|24|63\n注：总评=平时×30%+期末×70%",
        "成绩构成：平时成绩占30%，期末考试占70%\n学号|平时成绩|期末成绩\n2401|24|63",
        "选课号|学号|平时成绩|期末成绩\n选课号|学号|0.3|0.7\nA|2401|24|63",
    ],
)
def test_a_weight_is_asked_about_wherever_it_is_stated(load, refused, text):
    file = as_csv(grid(text))
    assert "--weighted" in refused("marks", file, section="A")
    load("marks", file, section="A", answers={"weighted": "yes"})
    assert marks_by_student() == {"2401": ("80", "90", "")}


def test_marks_out_of_100_need_no_question(load):
    load("marks", "平时占30%\n学号,平时成绩,期末成绩(满分100)\n2401,80,63", section="A")
    assert marks_by_student() == {"2401": ("80", "63", "")}


@pytest.mark.parametrize(("answer", "exam"), [("yes", "缓考"), ("no", "0")])
def test_a_status_among_the_remarks_is_asked_about(load, refused, answer, exam):
    file = "学号,平时,期末,备注,学号,平时,期末,备注\n2401,80,70,重修,2402,75,0,缓考"
    assert "--remarks" in refused("marks", file, section="A")
    load("marks", file, section="A", answers={"remarks": answer})
    assert marks_by_student() == {"2401": ("80", "70", ""), "2402": ("75", exam, "")}


def test_a_remark_that_repeats_the_mark_needs_no_question(load):
    load("marks", "学号,总评,备注\n2401,缺考,缺考\n本人承诺以上成绩真实无误\n教务处制", section="A")
    assert marks_by_student() == {"2401": ("", "", "缺考")}

import csv

import pytest
from django.urls import reverse
from lxml import html

from accounts.models import Person
from common.sheets.reading import read_sheets
from evaluation.rounds import lifecycle
from tests.factories import (
    DepartmentFactory,
    class_rates,
    give_marks,
    open_round,
    publish,
    questionnaire,
    staff,
    teach,
)

pytestmark = pytest.mark.django_db


def test_a_pages_table_downloads_with_ids_and_names_as_text(client_of):
    assignment = teach(1)
    Person.objects.filter(kind="student").update(code="007", name="=1+1")
    give_marks(assignment, ("58", "60.5"))
    path = f"/marks/{assignment.section_id}/?download=marks"
    [sheet] = read_sheets(client_of(assignment.teacher).get(f"{path}.xlsx").content, "marks.xlsx")
    assert sheet.rows[1].cells[:6] == ("007", "=1+1", "58", "60.5", "60", "Passed")
    assert "007,'=1+1," in client_of(assignment.teacher).get(f"{path}.csv").text
    assert client_of(staff("teacher")).get(f"{path}.csv").status_code == 404


def test_a_download_holds_only_what_the_page_would_show(client_of):
    assignment = teach()
    open_round(), class_rates(assignment), publish(lock=False)
    teacher = client_of(assignment.teacher)
    assert teacher.get("/my/results/?download=indicators-1.csv").status_code == 404
    assignment.section.term.sections.update(marks_state="locked")
    for table, figure in (("indicators-1", "80.0"), ("classes", "95.00"), ("parties", "475")):
        assert figure in teacher.get(f"/my/results/?download={table}.csv").text


def test_each_questionnaire_on_the_reliability_page_downloads_its_own_table(client_of):
    for name, students in (("One", 5), ("Other", 7)):
        assignment = teach(students)
        round_ = open_round(questionnaire(name))
        class_rates(assignment)
        lifecycle.close_round(round_, None)
    publish()
    office = client_of(staff("office"))
    tables = [office.get(f"/results/quality/?download=reliability-{n}.csv").text for n in (1, 2)]
    assert sorted(table.splitlines()[1].split(",")[1] for table in tables) == ["5", "7"]


def test_each_download_says_what_its_table_shows(client_of):
    assignment, other = teach(), teach(department=DepartmentFactory(name="Arts"))
    form = questionnaire()
    open_round(form), class_rates(assignment), class_rates(other), publish()
    office, compared = client_of(staff("office")), set()
    pages = ["/results/", "/results/quality/", f"/results/teachers/{assignment.teacher_id}/"]
    for path in [*pages, reverse("questionnaire", args=[form.pk])]:
        for table in html.fromstring(office.get(path).text).xpath("//table[@id]"):
            shown = [[" ".join(cell.text_content().split()) for cell in row] for row in table.iter("tr")]
            file = office.get(path, {"download": f"{table.get('id')}.csv"}).content.decode("utf-8-sig")
            assert list(map(filled, csv.reader(file.splitlines()))) == list(map(filled, shown))
            compared.add(table.get("id"))
    assert compared >= {"departments", "reliability-1", "classes", "indicators-1", "parties", "questions"}


def filled(cells):
    return [cell for cell in cells if cell not in ("", "–")]


@pytest.mark.parametrize("asked", ["nothing.csv", "questions.pdf"])
def test_an_unknown_table_or_format_is_not_found(client_of, asked):
    path = reverse("questionnaire", args=[questionnaire().pk])
    assert client_of(staff("office")).get(path, {"download": asked}).status_code == 404

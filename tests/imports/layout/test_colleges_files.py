import csv

import pytest

from campus.models import Mark
from tests.imports.samples import DATA, counts, marks_by_student, roster_rows

FILES = DATA / "files"


def example_rows(name):
    with (DATA / "example" / name).open(encoding="utf-8") as file:
        return set(map(tuple, list(csv.reader(file))[1:]))


@pytest.mark.parametrize("name", sorted(path.name for path in FILES.glob("roster-*")))
def test_an_awkward_roster_gives_the_example_term(load, name):
    load("roster", FILES / name)
    assert roster_rows() == example_rows("roster.csv")


@pytest.mark.parametrize("name", ["marks-unicode-text.txt", "marks-two-row-header.xlsx"])
def test_an_awkward_register_gives_the_example_marks(example, load, name):
    example("roster")
    load("marks", FILES / name)
    stored = Mark.objects.values_list(
        "enrolment__section__code", "enrolment__student__code", "coursework", "exam"
    )
    assert set(stored) == example_rows("marks.csv")


def test_details_above_a_roster_give_its_section(load):
    load("roster", FILES / "section-roster-details-above.xlsx")
    assert roster_rows() == {row for row in example_rows("roster.csv") if row[0] == "C101-01"}


def test_two_blocks_of_marks_give_one_section(example, load):
    example("roster")
    load("marks", FILES / "section-marks-two-blocks.xls")
    expected = {row[1]: (*row[2:], "") for row in example_rows("marks.csv") if row[0] == "C101-01"}
    assert marks_by_student() == expected


def test_a_survey_sites_export_holds_the_same_ballots_as_the_example(example, load):
    example("people", "roster", "questionnaire", "ratings")
    options = {"section": "C101-01", "teacher": "00113", "party": "student"}
    summary = load("ratings", FILES / "section-ratings-survey-site.xlsx", **options)
    assert counts(summary)["Students' ballots"] == (0, 0, 21)


@pytest.mark.parametrize(
    ("kind", "name", "cause"),
    [
        ("marks", "bad-marks-not-enrolled.csv", "Row 4, column B (student_id): 209900000001 is not enrolled"),
        ("marks", "bad-marks-out-of-range.csv", "Row 4, column D (exam): 805 is out of range"),
        (
            "ratings",
            "bad-ratings-off-the-scale.csv",
            "Row 4, column H (q4): The answer must be a whole number",
        ),
        ("ratings", "bad-ratings-own-teaching.csv", "Row 4, column D (rater_id): Nobody rates their own"),
        ("roster", "bad-roster-id-rounded-by-excel.csv", "Row 4, column G (student_id): Excel has rounded"),
        (
            "roster",
            "bad-roster-one-id-two-names.csv",
            "Row 4, column H (student_name): The ID 202461000001 has two",
        ),
    ],
)
def test_a_file_that_cannot_be_read_rightly_is_refused_with_its_cause(example, refused, kind, name, cause):
    example("people", "roster", "questionnaire")
    [reason] = refused(kind, FILES / name).splitlines()
    assert reason.startswith(cause)

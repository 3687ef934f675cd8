import io

import pytest
from django.core.management import call_command
from django.utils import translation

from common.sheets.reading import read_sheets
from reports.exports import workbook_headers
from tests.imports.samples import roster

AWKWARD = '合计,=C,"[1]+课, ""甲""",-系,007,王芳(1),S9,@乙'


@pytest.mark.parametrize(
    ("name", "language"), [("x.csv", "zh-hans"), ("x.xlsx", "zh-hans"), ("x.xlsx", "en")]
)
def test_what_is_exported_imports_again_unchanged(example, load, tmp_path, name, language):
    example("people", "roster", "marks")
    load("roster", roster(AWKWARD))
    for kind in ("people", "roster", "marks", "rules"):
        with translation.override(language):
            call_command("export", kind, "--output", tmp_path / name, stdout=io.StringIO())
        summary = load(kind, tmp_path / name)
        assert not summary.has_changes
        assert (summary.missing, [note for note in summary.notes if "Version" not in note]) == ([], [])


@pytest.mark.parametrize(
    ("name", "language", "header"),
    [("x.csv", "zh-hans", "student_id"), ("x.xlsx", "zh-hans", "学号"), ("x.xlsx", "en", "Student ID")],
)
def test_a_workbook_has_translated_headers_and_csv_the_keys(example, tmp_path, name, language, header):
    example("roster", "marks")
    with translation.override(language):
        call_command("export", "marks", "--output", tmp_path / name)
    assert read_sheets((tmp_path / name).read_bytes(), name)[0].rows[0].cells[1] == header


def test_an_unknown_column_keeps_its_key():
    assert workbook_headers("teacher-scores", ["pass_rate", "new_column"]) == ["Pass rate", "new_column"]

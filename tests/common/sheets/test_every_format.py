import io
import subprocess
import sys
import zipfile
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import Refusal
from common.sheets.cells import clean
from common.sheets.reading import read_sheets
from tests.imports.builders import WITH_MERGES, as_csv, as_html, as_xls, as_xlsx

TEXT = st.text("01aZ王芳，<>&\"';, ", max_size=8).map(lambda text: clean(" ".join(text.split())))
AS_TEXT = [
    partial(as_csv, encoding="gb18030", delimiter=";"),
    partial(as_csv, encoding="utf-16", delimiter="\t"),
]
HEADER = ("学号", "姓名", "备注")


def cells(data):
    return [row.cells for sheet in read_sheets(data, "file") for row in sheet.rows]


@pytest.mark.parametrize("save", WITH_MERGES + AS_TEXT)
@settings(max_examples=20)
@given(rows=st.lists(st.tuples(st.just("007"), TEXT, TEXT), max_size=5))
def test_a_table_reads_back_from_each_format(save, rows):
    assert cells(save([HEADER, *rows])) == [HEADER, *rows]


@pytest.mark.parametrize("save", WITH_MERGES)
def test_merged_cells_are_filled_in_each_format(save):
    rows = [["Title", "", ""], ["x", "1", "2"], ["", "absent", ""]]
    assert cells(save(rows, [(0, 0, 0, 2), (1, 0, 2, 0), (2, 1, 2, 2)])) == [
        ("Title", "", ""),
        ("x", "1", "2"),
        ("x", "absent", "absent"),
    ]


def test_numbers_in_an_old_workbook_read_as_they_are_shown():
    assert cells(as_xls([[202461000001, 60.5, True]])) == [("202461000001", "60.5", "TRUE")]


def test_a_page_keeps_the_text_around_its_tables_and_unwraps_nested_ones():
    page = """<h1>名单</h1><table><tr><td><p>选课号：A</p><table><tr><th>学号<th>教师
        <tr><td>&nbsp;="007"<td>甲<br>乙</table></td></tr></table><script>x</script>"""
    assert cells(page.encode()) == [("名单", ""), ("选课号：A", ""), ("学号", "教师"), ("007", "甲\n乙")]


@pytest.mark.parametrize("save", [as_xlsx, as_xls, as_html])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.8])
def test_a_file_that_was_cut_short_is_refused(save, share):
    data = save([[f"{number:05}", "王芳"] for number in range(600)])
    with pytest.raises(Refusal, match="damaged"):
        read_sheets(data[: int(len(data) * share)], "file")


def test_an_encrypted_old_workbook_is_refused():
    # A FILEPASS record in place of the one that follows the workbook's first.
    data = as_xls([["a"]]).replace(b"\xe1\x00\x02\x00\xb0\x04", b"\x2f\x00\x02\x00\x00\x00", 1)
    with pytest.raises(Refusal, match="password"):
        read_sheets(data, "file")


def bomb():
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("xl/workbook.xml", "<workbook/>")
        file.filelist[0].file_size = 2_000_000_000
    return output.getvalue()


UNDER_A_CAP = """
import pathlib, resource, sys
from django.conf import settings
settings.configure(USE_I18N=False)
from common.errors import Refusal
from common.sheets.reading import read_sheets
resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20,) * 2)
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    try:
        read_sheets(path.read_bytes(), path.name)
    except Refusal as refusal:
        print(path.name, refusal, sep=": ")
"""


def test_files_past_a_limit_are_refused_within_400_megabytes(tmp_path):
    files = {
        "unpacks to more": bomb(),
        "25,000,000 cells": b"a\n" * 90_000 + b"," * 400 + b"b",
        "1,000,000 rows": b"a,b\n" * 1_000_001,
        "500 columns": b"<table><tr><td colspan=999999999>a</td><td>b</td></tr></table>",
        "not a spreadsheet": b"%PDF-1.7" + bytes(10_000_000),
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    run = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, tmp_path], capture_output=True, text=True, check=True
    )
    causes = dict(line.split(": ", 1) for line in run.stdout.splitlines())
    assert {name for name, cause in causes.items() if name in cause} == files.keys()


@pytest.mark.parametrize("start", ["", "<form>", "<link rel=x>", "<script>var a</script>"])
def test_a_piece_of_a_page_is_read_with_the_values_in_its_fields(start):
    table = '<table><tr><td>007<input type=hidden value=1><td><input value="85"></table>'
    assert read_sheets((start + table).encode(), "marks.xls")[0].rows == [(1, ("007", "85"))]

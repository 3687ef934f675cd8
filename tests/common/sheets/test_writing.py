import io
import zipfile
from decimal import Decimal

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from python_calamine import load_workbook

from common.errors import Refusal
from common.sheets.cells import clean
from common.sheets.reading import read_sheets
from common.sheets.writing import download, excel_csv, plain_csv, xlsx

HEADERS = ["id", "姓名", "score"]
TEXT = (st.text("=+-@'\",;\t\r\n 01a王<&") | st.text(st.characters(exclude_categories=["C"]))).map(clean)


def test_plain_csv_is_exact():
    rows = [["007", "王芳", Decimal("-1.50")], ["8", None, 3]]
    assert plain_csv(HEADERS, rows) == "id,姓名,score\n007,王芳,-1.50\n8,,3\n"


def test_csv_for_excel_has_a_byte_order_mark():
    assert excel_csv(["a"], [[1]]) == b"\xef\xbb\xbfa\r\n1\r\n"


def test_csv_escapes_formulas_but_not_negative_numbers():
    row = ["=1+1", "+A1", "-1+1", "@A1", "\t=1", "-1.5", -2]
    assert plain_csv(["=h"], [row]) == "'=h\n'=1+1,'+A1,'-1+1,'@A1,'\t=1,-1.5,-2\n"


def test_a_workbook_has_numbers_as_numbers_and_all_else_as_text():
    row = ["007", "=1+1", Decimal("-1.50"), 3, 0.25, None, 10**17 + 1, float("nan")]
    data = xlsx(list("abcdefgh"), [row])
    cells = load_workbook(io.BytesIO(data)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert cells[1] == ["007", "=1+1", -1.5, 3, 0.25, "", "100000000000000001", "nan"]
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sheet, styles = archive.read("xl/worksheets/sheet1.xml"), archive.read("xl/styles.xml")
    assert b"<f>" not in sheet
    assert b'state="frozen"' in sheet
    assert b'formatCode="0.00#' in styles


def test_text_too_long_for_excel_is_refused_rather_than_cut():
    with pytest.raises(Refusal, match="Row 2 has more text"):
        xlsx(["a"], [["x" * 40_000]])


@pytest.mark.parametrize("write", [excel_csv, xlsx, lambda *table: plain_csv(*table).encode()])
@settings(derandomize=True, max_examples=40, deadline=None)
@given(rows=st.lists(st.tuples(st.just("007"), TEXT, TEXT), max_size=5))
@example(rows=[("<r>&</r>", "_x0041_", '="007"'), ("'=1", "'-5", "-5")])
@example(rows=[("2025-01-01", "TRUE", "1e5"), ("{=1}", "mailto:a@b.cn", "#N/A")])
def test_what_is_written_reads_back_unchanged(write, rows):
    [sheet] = read_sheets(write(HEADERS, iter(rows)), "table")
    assert [row.cells for row in sheet.rows] == [tuple(HEADERS), *rows]


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_a_download_keeps_its_chinese_name(file_format):
    response = download("成绩", HEADERS, [["1", "王", 2]], file_format)
    assert response["Content-Disposition"] == f"attachment; filename*=utf-8''%E6%88%90%E7%BB%A9.{file_format}"
    assert read_sheets(response.content, "table")[0].rows[1].cells == ("1", "王", "2")


def test_an_unknown_format_is_refused():
    with pytest.raises(Refusal, match="xlsx or"):
        download("table", HEADERS, [], "pdf")


def test_a_workbook_keeps_columns_whose_headers_read_alike():
    [sheet] = read_sheets(xlsx(["a", "", "a", ""], [[1, 2, 3, 4]]), "table")
    assert [row.cells[:3] for row in sheet.rows] == [("a", "", "a"), ("1", "2", "3")]
    assert sheet.rows[1].cells[3] == "4"


def test_a_cell_keeps_its_type_whatever_stands_above_it():
    rows = [[1.5, "a", None]] * 300 + [["007", 2, "=1+1"]]
    book = load_workbook(io.BytesIO(xlsx(list("abc"), rows)))
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python()[-1] == ["007", 2, "=1+1"]


def test_a_workbook_without_rows_has_its_headers_and_is_set_up_for_printing():
    with zipfile.ZipFile(io.BytesIO(xlsx(HEADERS, []))) as archive:
        sheet, book = archive.read("xl/worksheets/sheet1.xml").decode(), archive.read("xl/workbook.xml")
    assert all(part in sheet for part in ("姓名", 'paperSize="9"', 'fitToPage="1"', 'customWidth="1"'))
    assert b"Print_Titles" in book

import datetime
import io
import zipfile

import pytest
from xlsxwriter import Workbook

from common.errors import Refusal
from common.sheets import limits
from common.sheets.reading import read_sheets


def workbook(cells, merges=()):
    output = io.BytesIO()
    with Workbook(output, {"default_date_format": "yyyy-mm-dd"}) as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Data")
        for area in merges:
            sheet.merge_range(area, "")
        for place, value in cells.items():
            sheet.write(place, *(value if isinstance(value, tuple) else [value]))
    return output.getvalue()


def archive(parts):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as file:
        for name, content in parts.items():
            file.writestr(name, content)
    return output.getvalue()


def ods(row="", cell=""):
    content = f"""<office:document-content><table:table table:name="Data"><table:table-row {row}
        ><table:table-cell {cell} office:value-type="float" office:value="7"/></table:table-row
        ></table:table></office:document-content>"""
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return archive({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def read(data):
    [sheet] = read_sheets(data, "file.xlsx")
    return dict(sheet.rows)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (202461000001, "202461000001"),
        (999999999999999, "999999999999999"),
        (330102200601011234, "3.30102200601011E+17"),
        (0.1 + 0.2, "0.3"),
        (0.00001, "0.00001"),
        (-60.5, "-60.5"),
        (" 00113\u3000", "00113"),
        (True, "TRUE"),
        (datetime.date(2025, 9, 1), "2025-09-01"),
        (("=1/0", None, "#DIV/0!"), "#DIV/0!"),
        (("=1+1", None, 2), "2"),
    ],
)
def test_a_cell_reads_as_text(value, text):
    assert read(workbook({"A1": 1, "B1": value})) == {1: ("1", text)}


def test_cells_keep_their_row_and_column():
    assert read(workbook({"C3": "a", "D5": "b"})) == {3: ("", "", "a", ""), 5: ("", "", "", "b")}


def test_merged_cells_are_filled_but_titles_are_not():
    cells = {"A1": "Title", "A2": "x", "B2": 1, "C2": 2, "B3": "absent"}
    assert read(workbook(cells, ["A1:C1", "A2:A3", "B3:C3"])) == {
        1: ("Title", "", ""),
        2: ("x", "1", "2"),
        3: ("x", "absent", "absent"),
    }


def test_an_ods_file_is_read():
    assert read(ods(cell='table:number-columns-repeated="2"')) == {1: ("7", "7")}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (workbook({}), "empty"),
        (workbook({"A1": 1})[:-300], "damaged or incomplete"),
        (workbook({"A1": 1, "XFD9": 1}), "500 columns"),
        (workbook({"A1": ("=1+1", None, "")}), "never calculated"),
        (archive({"word/document.xml": "<document/>"}), "another kind of document"),
        (ods('table:number-rows-repeated="900000"', 'table:number-columns-repeated="90"'), "cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_workbook_that_cannot_be_read_is_refused_with_the_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        read(data)


def test_a_workbook_that_unpacks_too_large_is_refused():
    with (
        limits.within(limits.WIDEST._replace(unpacked_bytes=1000)),
        pytest.raises(Refusal, match="unpacks to more"),
    ):
        read(workbook({"A1": 1}))

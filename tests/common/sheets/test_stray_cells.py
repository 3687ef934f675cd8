import io
import re
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import Refusal
from common.sheets import limits
from common.sheets.reading import read_sheets
from tests.common.sheets.test_every_format import UNDER_A_CAP
from tests.common.sheets.test_reading_workbooks import read, workbook
from tests.imports.builders import as_ods, as_xls, as_xml

TABLE = [["id", "name"], ["007", "Li"]]
CELLS = {"A1": "id", "B1": "name", "A2": "007", "B2": "Li"}


def edited(data, edit):
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            text = old.read(name).decode()
            new.writestr(name, edit(text) if "worksheets/" in name or name == "content.xml" else text)
    return output.getvalue()


def ods_with(rows):
    return edited(as_ods(TABLE), lambda xml: xml.replace("</table:table>", f"{rows}</table:table>"))


def far_in_ods(down, across):
    return ods_with(
        f'<table:table-row table:number-rows-repeated="{down}"><table:table-cell/></table:table-row>'
        f'<table:table-row><table:table-cell table:number-columns-repeated="{across}"/>'
        '<table:table-cell office:value-type="string"><text:p><text:s/></text:p></table:table-cell></table:table-row>'
    )


def prefixed(xml):
    return re.sub(r"<(/?)(\w+[\s/>])", r"<\1x:\2", xml).replace("xmlns=", "xmlns:x=")


FAR_IN_XML = b'<Row ss:Index="1048576"><Cell ss:Index="16384"><Data> </Data></Cell></Row></Table>'
WITH_A_STRAY_SPACE = {
    **{place: workbook(CELLS | {place: " "}) for place in ("Y999999", "A1048576", "XFD1", "XFD1048576")},
    "prefixed": edited(workbook(CELLS | {"Y999999": " "}), prefixed),
    "unplaced": edited(workbook(CELLS | {"A1048576": " "}), lambda xml: re.sub(r'<c r="\w+"', "<c", xml)),
    "ods": far_in_ods(999_996, 24),
    "ods corner": far_in_ods(1_048_573, 16_383),
    "xls": as_xls([*TABLE, *[[]] * 65_533, [""] * 255 + [" "]]),
    "xml": as_xml(TABLE).replace(b"</Table>", FAR_IN_XML),
    "csv": b"id,name\n007,Li\n" + b",\n" * 1_048_573 + b"," * 16_383 + b" \n",
}


@pytest.mark.parametrize("name", WITH_A_STRAY_SPACE)
def test_a_space_far_from_the_table_is_nothing(name):
    with limits.within(limits.WIDEST._replace(rows=2, cells=5)):
        assert read(WITH_A_STRAY_SPACE[name]) == {1: ("id", "name"), 2: ("007", "Li")}


def test_stray_cells_are_read_within_100_megabytes(tmp_path):
    for name, data in (WITH_A_STRAY_SPACE | {"text": workbook(CELLS | {"SF1048576": "x"})}).items():
        (tmp_path / name).write_bytes(data)
    script = UNDER_A_CAP.replace("400 *", "100 *")
    assert (
        subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, check=True).stdout
        == b""
    )


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.dictionaries(
        st.from_regex(r"[A-H][4-9]", fullmatch=True),
        st.sampled_from(["甲", 1.5, True, "a <c>", ("=1+1", None, 2)]),
    )
)
def test_a_scattered_sheet_reads_as_a_compact_one(cells):
    cells |= {"A1": "merged", "B1": 1, "B2": 2}
    compact = read(workbook(cells, ["A1:A2"]))
    far = ("far", *[""] * (len(compact[1]) - 1))
    assert read(workbook(cells | {"A900000": "far"}, ["A1:A2"])) == compact | {900_000: far}


def test_a_long_text_that_was_filled_down_counts_each_time():
    data = workbook({f"A{row}": "x" * 30_000 for row in range(1, 2000)})
    with limits.within(limits.IN_REQUEST), pytest.raises(Refusal, match="unpacks to more"):
        read_sheets(data, "file.xlsx")


@pytest.mark.parametrize(
    ("attributes", "content", "text"),
    [
        ('office:value="0.08"', "<text:p>8%</text:p>", "0.08"),
        ('office:boolean-value="true"', "", "TRUE"),
        ('office:date-value="2025-09-01"', "", "2025-09-01"),
        ('office:date-value="2025-09-01T08:30:00"', "", "2025-09-01 08:30:00"),
        ('office:time-value="PT36H05M00S"', "", "36:05:00"),
        ('office:time-value="PT01H05M30S"', "", "01:05:30"),
        ('office:string-value="" calcext:value-type="error"', "<text:p>#DIV/0!</text:p>", "#DIV/0!"),
        ("", '<text:p>a<text:s text:c="2"/><text:span>b</text:span></text:p><text:p>c</text:p>', "a  b\nc"),
        ("", "<office:annotation><text:p>note</text:p></office:annotation><text:p>85</text:p>", "85"),
    ],
)
def test_an_ods_cell_reads_as_text(attributes, content, text):
    cell = f"<table:table-cell {attributes}>{content}</table:table-cell>"
    assert read(ods_with(f"<table:table-row>{cell}</table:table-row>"))[3] == (text, "")

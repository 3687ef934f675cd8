import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from common.errors import Refusal
from common.sheets import limits
from common.sheets.reading import read_sheets


def read(data):
    [sheet] = read_sheets(data.encode() if isinstance(data, str) else data, "people.csv")
    return [(number, list(cells)) for number, cells in sheet.rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("name", ["王芳", "李娜", "刘喆", "欧阳婷婷", "阿依古丽·买买提", "★☆→①②③"])
def test_a_short_file_is_decoded(encoding, name):
    assert read(f"id,name\n007,{name}\n".encode(encoding))[1] == (2, ["007", name])


def test_western_names_from_windows_are_decoded():
    assert read("id,name\n1,José\n2,Müller\n".encode("cp1252"))[2] == (3, ["2", "Müller"])


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    rows=st.lists(st.lists(st.text('a1王,;\t"\n').map("x{}x".format), min_size=3, max_size=3), max_size=4),
    delimiter=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "gb18030", "utf-16"]),
)
def test_any_delimiter_and_encoding_give_the_same_cells(rows, delimiter, encoding):
    rows = [["学号", "姓名", "班级"], *rows]
    output = io.StringIO()
    csv.writer(output, delimiter=delimiter).writerows(rows)
    assert read(output.getvalue().encode(encoding)) == list(enumerate(rows, start=1))


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("a,b\r1,2\r", (2, ["1", "2"])),
        ("a,b\n\n,\n1,2", (4, ["1", "2"])),
        ("sep=|\r\na|b\r\n1,5|2", (2, ["1,5", "2"])),
        ("Marks, autumn\na;b\n1,5;2,5\n3,5;4,5", (4, ["3,5", "4,5"])),
        ("a,b\n1,x;y;z\n2,x;y;z", (3, ["2", "x;y;z"])),
        ('a,b\n"two\r\nlines",1\n2,3', (3, ["2", "3"])),
        ('a, b\n\u200b1\u00a0, "x, y"', (2, ["1", "x, y"])),
        ("a\t,b\t\n007\t,8\t\n", (2, ["007", "8"])),
        ("\ta,\tb\n\t007,\t8\n", (2, ["007", "8"])),
        ("a\tb\nx,\ty\n", (2, ["x,", "y"])),
        ("<a>,b\n1,2", (2, ["1", "2"])),
        ('a,b\n="007",5" disk', (2, ["007", '5" disk'])),
    ],
)
def test_rows_have_the_cells_and_numbers_that_excel_shows(text, last):
    assert read(text)[-1] == last


@pytest.mark.parametrize("text", ['a,b\n1,"open\n2,x\n', 'a,b\n1,"open\n2,"x"\n'])
def test_an_unclosed_quote_is_refused_where_it_opens(text):
    with pytest.raises(Refusal, match="Row 2: A quotation mark"):
        read(text)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n,,\n", "empty"),
        (b"%PDF-1.7\n", "not a spreadsheet"),
        (bytes(range(256)), "not a spreadsheet"),
        (b"<html><p>Sign in</p></html>", "web page"),
        (b"\xd0\xcf\x11\xe0" + bytes(500), "damaged"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (b"a," * 600, "500 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(data, cause):
    with pytest.raises(Refusal, match=cause):
        read(data)


def test_too_large_a_file_is_refused():
    with (
        limits.within(limits.WIDEST._replace(file_bytes=2**20)),
        pytest.raises(Refusal, match="larger than 1 MB"),
    ):
        read(b"a,b\n" * 2**19)

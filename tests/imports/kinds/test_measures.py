import io
from decimal import Decimal

import pytest
from django.core.management import call_command
from django.utils import translation
from hypothesis import given
from hypothesis import strategies as st

from campus.models import Measure
from imports.kinds.measures.cells import Figure, duration
from tests.factories import SectionFactory
from tests.imports.builders import as_xlsx, grid
from tests.imports.pages import press, upload
from tests.imports.samples import DATA, counts

PLATFORM = DATA / "platform-figures.csv"


@pytest.fixture
def sections(db):
    return [SectionFactory(code=code) for code in ("A", "B", "C101-01", "C102-01", "C103-01")]


def stored(section="A"):
    return {row.name: float(row.value) for row in Measure.objects.filter(section__code=section)}


def test_a_platforms_export_is_read_with_its_units_and_further_columns(sections, load):
    summary = load("measures", PLATFORM)
    assert stored("C101-01") == {
        "attendance": 92.5,
        "online_hours": 18.5,
        "homework": 88,
        "discussion": 6.2,
        "quiz": 81.4,
        "视频完成率": 76.3,
        "访问次数": 1520,
    }
    assert "quiz" not in stored("C103-01")
    assert summary.notes == [
        "Columns that were ignored: 序号, 课程名称, 任课教师, 教师工号.",
        "Columns that become further measures: 视频完成率, 访问次数.",
    ]
    assert counts(load("measures", PLATFORM)) == {"Platform figures": (0, 0, 20)}


@pytest.mark.parametrize(
    ("header", "cell", "name", "value"),
    [
        ("到课率（%）", "92.5", "attendance", 92.5),
        ("Attendance", "92.5 ％", "attendance", 92.5),
        ("attendance", "0.925", "attendance", 92.5),
        ("attendance", "0.9%", "attendance", 0.9),
        ("在线时长(小时)", "12.5", "online_hours", 12.5),
        ("online_minutes", "750", "online_hours", 12.5),
        ("学习时长/秒", "45000", "online_hours", 12.5),
        ("在线时长", "12小时30分", "online_hours", 12.5),
        ("Time online (hours)", "750 min", "online_hours", 12.5),
        ("在线时长", '"1 day, 2:30:00"', "online_hours", 26.5),
        ("测验平均分(分)", "81分", "quiz", 81),
        ("人均发帖数", "6次", "discussion", 6),
        ("视频时长(分钟)", "90", "视频时长(h)", 1.5),
        ("Videos watched", "85%", "Videos watched(%)", 85),
        ("考试均分(分)", "85分", "考试均分(分)", 85),
    ],
)
def test_each_spelling_gives_the_figure(sections, load, header, cell, name, value):
    load("measures", f"section,{header}\nA,{cell}")
    assert stored() == {name: value}


@given(st.integers(0, 999), st.integers(0, 59))
def test_a_length_of_time_is_the_same_however_it_is_written(hours, minutes):
    spellings = (f"{hours}小时{minutes}分钟", f"{hours}h {minutes}m", f"{hours}:{minutes:02}:00")
    assert {duration(text) for text in spellings} == {duration(f"{60 * hours + minutes} minutes")}
    assert Figure.of(duration(spellings[0])).value == Decimal(60 * hours + minutes) / 60


def test_a_file_with_a_section_above_it_but_no_figures_is_refused(sections, refused):
    assert "no column of figures" in refused("measures", "选课号：A\n学号,姓名\nS1,王芳")


def test_a_header_of_two_rows_under_a_title_is_found(sections, load):
    rows = grid("学情统计\n选课号|签到|作业|作业\n选课号|出勤率|提交率|平均分\nA|90%|80%|75\n合计|90%|80%|75")
    load("measures", as_xlsx(rows))
    assert stored() == {"attendance": 90, "homework": 80, "平均分": 75}


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("section,attendance\nA,101", "Row 2, column B (attendance): 101 is above 100."),
        ("section,attendance\nA,88\nB,0.9", "0.9 could mean 0.9 or 90 percent"),
        ("section,quiz\nA,-3", "out of range"),
        ("section,discussion\nA,40%", "number of posts"),
        ("section,在线时长\nA,750", "--time-unit '在线时长=minutes'"),
        ("section,在线时长\nA,12:30", "not a clear length of time"),
        ("section,visits\nA,12\nB,many", "Row 3, column B (visits): “many” is not a number."),
        ("section,学号,quiz\nA,1,80\nA,2,70", "Give one row for each section."),
        ("section;quiz;visits\nA;81,4;1.520", "column C (visits): Beside numbers with a decimal comma"),
        ('section,quiz,visits\nA,80,"1,520"', "column C (visits): “1,520” could mean 1520 or 1.520"),
        ("section,quiz\nZ,80", "has no section Z"),
        ("section,teacher\nA,Li", "no column of figures"),
        ("course,quiz\nA,80", "These columns are missing: section"),
        ("section," + ",".join(f"m{n}x" for n in range(46)) + "\nA" + ",2" * 46, "at most 50 measures"),
    ],
)
def test_what_is_unclear_or_wrong_is_refused(sections, refused, file, cause):
    assert cause in refused("measures", file)


def test_an_empty_cell_clears_a_figure_and_a_missing_column_keeps_it(sections, load):
    load("measures", "section,quiz,homework,visits\nA,80,70,12")
    assert counts(load("measures", "section,quiz,Visits\nA,85,")) == {"Platform figures": (0, 2, 0)}
    assert stored() == {"quiz": 85, "homework": 70}


@pytest.mark.parametrize(("name", "language"), [("x.csv", "en"), ("x.xlsx", "zh-hans"), ("x.xlsx", "en")])
def test_the_export_imports_again_unchanged(sections, load, tmp_path, name, language):
    load("measures", PLATFORM)
    load("measures", "section,attendance,=seen,视频时长\nA,0.5%,1%,90分钟\nB,0,50%,1h")
    with translation.override(language):
        call_command("export", "measures", "--output", tmp_path / name)
    assert counts(load("measures", tmp_path / name)) == {"Platform figures": (0, 0, 26)}


def test_the_command_takes_the_unit_and_ignores_a_column(sections, tmp_path):
    (tmp_path / "f.csv").write_text("section,在线时长,seats\nA,90,40", encoding="utf-8")
    options = ["--term", "2025-2026-1", "--time-unit", "minutes", "--column", "seats=-"]
    call_command("import", "measures", tmp_path / "f.csv", *options, stderr=io.StringIO())
    assert stored() == {"online_hours": 1.5}


def test_the_page_asks_for_the_unit_and_lets_a_further_column_be_ignored(sections, office):
    page = upload(office, "measures", "section,在线时长,seats,visits\nA,90,40,7")
    assert "In what unit are these times?" in page.text
    assert "A further measure" in page.text
    page = press(office, page, "check", **{"answer:time-unit:在线时长": "hours", "column:seats": "-"})
    press(office, page, "import")
    assert stored() == {"online_hours": 90, "visits": 7}


def test_the_sample_sheet_is_understood_and_never_imported(sections, office, load):
    summary = load("measures", office.get("/imports/templates/measures/").content)
    assert "only the template's example rows" in summary.notes[0]

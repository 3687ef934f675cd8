"""Reading a roster: who teaches and attends which section."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import partial

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.models import Department
from campus.models import Course, Section
from common.errors import Refusal
from common.sheets.cells import shorten
from imports.agreement import Agreement
from imports.codes import Codes
from imports.directory import Directory
from imports.fields import (
    CLASS,
    SECTION,
    STUDENT_ID,
    TEACHER_ID,
    Field,
    Needs,
    any_code,
    person_id,
    person_name,
)
from imports.source import Record, Source
from imports.values import code_for, empty_cell, text_for

_ID_SEPARATOR = re.compile(r"[/、,;|\s]+")
_NAME_SEPARATOR = re.compile(r"[/／、,，;；|\n]+")
# "Smith, John" is one name, but a comma after a Chinese character parts two.
_SEVERAL_NAMES = re.compile(r"[/／、;；|]|[\u4e00-\u9fff]\s*[,，\n]")

FIELDS = (
    SECTION,
    Field(
        "course_code",
        ("课程代码", "课程号", "课程编号", "课程编码"),
        gettext_lazy("The course's code"),
        code_for(Course),
    ),
    Field(
        "course_name",
        ("课程名称", "课程名"),
        gettext_lazy("The course's name"),
        text_for(Course, "name"),
        vague_names=("课程",),
    ),
    Field(
        "course_type",
        ("课程类别", "课程分类", "课程类型"),
        gettext_lazy("The type of course, such as theory or laboratory"),
        text_for(Section, "course_type"),
        Needs.NOTHING,
    ),
    Field(
        "department",
        ("开课学院", "开课院系", "授课院系", "开课单位", "开课部门", "开课系部"),
        gettext_lazy("The department that gives the course"),
        text_for(Department, "name"),
    ),
    replace(TEACHER_ID, parse=any_code),
    Field(
        "teacher_name",
        ("任课教师", "任课老师", "授课教师", "主讲教师", "教师姓名"),
        gettext_lazy("The teacher's name"),
        str,  # Parsed once it has been split.
        vague_names=("教师",),
    ),
    replace(STUDENT_ID, needs=Needs.COLUMN),
    Field(
        "student_name",
        ("学生姓名",),
        gettext_lazy("The student's name"),
        person_name,
        Needs.COLUMN,
        ("姓名",),
    ),
    CLASS,
    Field(
        "schedule", ("上课时间",), gettext_lazy("When it meets"), text_for(Section, "schedule"), Needs.NOTHING
    ),
    Field(
        "room",
        ("上课地点", "教室", "上课教室"),
        gettext_lazy("Where it meets"),
        text_for(Section, "room"),
        Needs.NOTHING,
    ),
)


@dataclass
class SectionRows:
    """What a section's rows hold. Each ID, time and room comes with the first row that has it."""

    first_row: int
    teachers: dict[str, int] = field(default_factory=dict)
    students: dict[str, int] = field(default_factory=dict)
    meetings: defaultdict[str, dict[str, int]] = field(default_factory=lambda: defaultdict(dict))


class RosterRows:
    """A roster's rows gathered by section, under the stored spelling of every ID and code."""

    def __init__(self, source: Source, directory: Directory, sections: Codes, courses: Codes) -> None:
        self.sections: dict[str, SectionRows] = {}
        self.said = Agreement(source.faults)
        self._faults, self._directory = source.faults, directory
        self._section_codes, self._course_codes = sections, courses
        self._people: dict[tuple[str, str], str | None] = {}
        self._teacher_cells: dict[tuple[str, str], list[str]] = {}
        teacher_ids = [code for cell in source.distinct("teacher_id") for code in self._split_ids(cell)]
        directory.codes.admit(teacher_ids + source.distinct("student_id"))
        sections.admit(source.distinct("section"))
        courses.admit(source.distinct("course_code"))
        for row, record in source:
            teachers, student = self._teachers(row, record), self._student(row, record)
            if section := self._section(row, record):
                for teacher in teachers:
                    section.teachers.setdefault(teacher, row)
                if student:
                    section.students.setdefault(student, row)

    def _section(self, row: int, record: Record) -> SectionRows | None:
        parse = self._faults.parse
        code = record["section"] and parse(row, "section", self._section_codes.find, record["section"])
        course = record["course_code"] and parse(
            row, "course_code", self._course_codes.find, record["course_code"]
        )
        if not code or not course:
            return None
        self.said.note(row, course, "course_name", record["course_name"])
        self.said.note(row, code, "course_code", course)
        self.said.note(row, code, "department", record["department"])
        self.said.note(row, code, "course_type", record["course_type"])
        if code not in self.sections:
            self.sections[code] = SectionRows(row)
        for key in ("schedule", "room"):
            if record[key]:
                self.sections[code].meetings[key].setdefault(record[key], row)
        return self.sections[code]

    def _student(self, row: int, record: Record) -> str | None:
        """A row with neither an ID nor a name only says who teaches the section."""
        code, name = record["student_id"], record["student_name"]
        if (code == "") != (name == ""):
            self._faults.add(row, "student_name" if name == "" else "student_id", empty_cell())
        if not code or not name or not (student := self._person(row, code, name, "student_name")):
            return None
        self.said.note(row, student, "class", record["class"])
        return student

    def _teachers(self, row: int, record: Record) -> list[str]:
        cells = (record["teacher_id"], record["teacher_name"])
        if None in cells:
            return []
        if cells not in self._teacher_cells:
            self._teacher_cells[cells] = self._read_teachers(row, *cells)
        return self._teacher_cells[cells]

    def _read_teachers(self, row: int, ids: str, names: str) -> list[str]:
        parse = self._faults.parse
        codes = self._split_ids(ids)
        teachers = []
        for code, name in parse(row, "teacher_name", partial(_pair, codes), names) or ():
            is_sound = parse(row, "teacher_id", person_id, code) and parse(
                row, "teacher_name", person_name, name
            )
            if is_sound and (
                teacher := self._person(row, person_id(code), person_name(name), "teacher_name")
            ):
                teachers.append(teacher)
        return teachers

    def _split_ids(self, cell: str) -> list[str]:
        return (
            [cell] if cell in self._directory.people.stored else list(filter(None, _ID_SEPARATOR.split(cell)))
        )

    def _person(self, row: int, code: str, name: str, name_key: str) -> str | None:
        if (code, name) not in self._people:
            identify = partial(self._directory.identify, name=name, may_rename=False)
            found = self._people[code, name] = self._faults.parse(row, name_key, identify, code)
            if found:
                self.said.note(row, found, "name", name, name_key)
        return self._people[code, name]


def _pair(codes: list[str], cell: str) -> list[tuple[str, str]]:
    """Co-teachers may share a cell, with their names in the order of their IDs."""
    names = [cell]
    if len(codes) > 1 or _SEVERAL_NAMES.search(cell):
        names = [name.strip() for name in _NAME_SEPARATOR.split(cell) if name.strip()]
    if len(names) != len(codes) or not codes:
        raise Refusal(
            _(
                "The teachers' names “%(names)s” do not pair up with the IDs “%(ids)s”. Give each teacher their own rows."
            )
            % {"names": shorten(cell), "ids": shorten(", ".join(codes))}
        )
    return list(zip(codes, names, strict=True))

"""A roster's columns."""

from dataclasses import replace

from django.utils.translation import gettext_lazy

from accounts.models import Department
from campus.models import Course, Section
from imports.records.fields import (
    CLASS,
    SECTION,
    STUDENT_ID,
    TEACHER_ID,
    TEACHER_NAME,
    Field,
    Needs,
    any_code,
    person_name,
)
from imports.records.values import code_for, text_for

_FIELDS = (
    SECTION,
    Field(
        "course_code",
        ("课程代码", "课程号", "课程编号", "课程编码"),
        gettext_lazy("The course's code"),
        code_for(Course),
        unless=("course_name",),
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
    replace(
        TEACHER_ID,
        meaning=gettext_lazy("The teacher's ID. A known teacher's name is enough without it"),
        parse=any_code,
        needs=Needs.COLUMN,
        unless=("teacher_name",),
    ),
    TEACHER_NAME,
    replace(
        STUDENT_ID,
        meaning=gettext_lazy(
            "The student's ID. A file without this column enrols the whole of each class it names"
        ),
        needs=Needs.COLUMN,
        unless=("class",),
    ),
    Field(
        "student_name",
        ("学生姓名",),
        gettext_lazy("The student's name"),
        person_name,
        Needs.NOTHING,
        ("姓名",),
    ),
    replace(CLASS, parse=str),  # Parsed once it is known to be one class or several.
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
# All but the students may stand above the table.
FIELDS = tuple(replace(field, is_detail=not field.key.startswith("student")) for field in _FIELDS)

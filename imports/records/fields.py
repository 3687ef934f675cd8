"""Describing a column, and the columns that several kinds of file share."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from accounts.models import Person
from campus.models import Section
from imports.records.values import code_for, single_id, text_for


class Needs(Enum):
    VALUE = auto()
    COLUMN = auto()  # Its cells may be empty.
    NOTHING = auto()


@dataclass(frozen=True)
class Field:
    key: str
    names: tuple[str, ...]  # Its other headers. The first is the one in Chinese templates.
    meaning: StrOrPromise
    parse: Callable[[str], Any]
    needs: Needs = Needs.VALUE
    vague_names: tuple[str, ...] = ()  # Headers that count only if the file has none of the others.
    vaguer_names: tuple[str, ...] = ()  # And those that count only if it has none of these either.
    option: str = ""  # The option that can stand in for the column.
    unless: tuple[str, ...] = ()  # Keys of other columns, any of which makes this one unnecessary.
    is_detail: bool = False  # Its value may stand above the table, for all rows.
    in_template: bool = True

    @property
    def is_optional(self) -> bool:
        return self.needs is Needs.NOTHING


_person_code = code_for(Person)
# As scripts save a column of numbers. No digit is lost.
_SAVED_AS_FRACTION = re.compile(r"([1-9]\d{0,14})\.0")
person_name = text_for(Person, "name")


def any_code(text: str) -> str:
    number = _SAVED_AS_FRACTION.fullmatch(text)
    return _person_code(number[1] if number else text)


def person_id(text: str) -> str:
    return single_id(any_code(text))


SECTION = Field(
    "section",
    ("选课号", "选课课号", "课头号", "教学班号", "教学班代码", "教学班编号", "选课代码", "选课序号"),
    _("The section's code, unique in its term"),
    code_for(Section),
    vague_names=("课程序号",),
    vaguer_names=("教学班", "教学班名称"),
    is_detail=True,
)
STUDENT_ID = Field("student_id", ("学号", "学生学号", "学生编号"), _("The student's ID"), person_id)
TEACHER_ID = Field(
    "teacher_id",
    ("教师工号", "教师职工号", "任课教师工号", "被评教师工号", "教师编号"),
    _("The teacher's ID"),
    person_id,
    vague_names=("工号", "教工号", "职工号"),
    is_detail=True,
)
CLASS = Field(
    "class",
    ("班级", "班级名称", "所属行政班", "行政班", "行政班级"),
    _("The student's class"),
    text_for(Person, "class_name"),
    Needs.NOTHING,
    vague_names=("上课班级", "授课班级", "教学班组成", "合班信息"),
    is_detail=True,
)
TEACHER_NAME = Field(
    "teacher_name",
    (
        "任课教师",
        "任课老师",
        "授课教师",
        "授课老师",
        "上课教师",
        "主讲教师",
        "教师姓名",
        "任课教师姓名",
        "被评教师",
    ),
    _("The teacher's name"),
    str,  # Parsed once it has been split.
    Needs.COLUMN,
    ("教师", "老师", "teacher"),
    unless=("teacher_id",),
    is_detail=True,
)

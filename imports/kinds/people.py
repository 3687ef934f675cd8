"""A list of people: it adds and corrects them and gives roles, and on request deactivates those it leaves out."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import partial

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from accounts.access import Can, scope_of
from accounts.models import Department, Person, RoleName
from common.errors import Refusal
from common.sheets.cells import fold, half_width, shorten
from common.sheets.faults import Place
from imports.records.agreement import Agreement
from imports.records.changes import Values, batches
from imports.records.codes import respelling_notes
from imports.records.directory import Directory
from imports.records.fields import CLASS, Field, Needs, person_id, person_name
from imports.records.source import Source
from imports.records.values import choice, empty_cell, text_for
from imports.upload import Question, Summary, Upload, Write

_kind = choice(
    {
        Person.Kind.STUDENT: ("学生", "本科生", "专科生", "研究生"),
        Person.Kind.STAFF: ("教职工", "教职员工", "教工", "职工", "教师", "老师", "teacher"),
    }
)
_role = choice(
    {
        RoleName.STUDENT: ("学生",),
        RoleName.TEACHER: ("教师", "老师", "任课教师"),
        RoleName.EXPERT: ("督导", "教学督导", "专家", "督导专家"),
        RoleName.LEADER: ("领导", "院系领导", "学院领导", "系领导"),
        RoleName.ASSISTANT: ("教学秘书", "辅导员"),
        RoleName.OFFICE: ("教务处",),
        RoleName.ADMIN: ("管理员", "系统管理员", "administrator"),
    }
)
_ROLE_SEPARATOR = re.compile(r"[;,、/|\s]+")
_DEPARTMENT_ROLES = (RoleName.LEADER, RoleName.ASSISTANT)
_PROTECTED_ROLES = (RoleName.OFFICE, RoleName.ADMIN)
_STORED_AS = {
    "name": "name",
    "kind": "kind",
    "department": "department__name",
    "class": "class_name",
    "title": "title",
    "email": "email",
}


def _roles(text: str) -> list[str]:
    return [_role(word) for word in _ROLE_SEPARATOR.split(half_width(text)) if word]


def _email(text: str) -> str:
    address = text_for(Person, "email")(half_width(text))
    try:
        validate_email(address)
    except ValidationError as error:
        raise Refusal(_("“%(value)s” is not an email address.") % {"value": shorten(text)}) from error
    return address


FIELDS = (
    Field(
        "id",
        (
            "学号/工号",
            "工号/学号",
            "学号或工号",
            "学工号",
            "学号",
            "学生学号",
            "工号",
            "教工号",
            "职工号",
            "教师工号",
            "教师职工号",
            "student_id",
            "teacher_id",
            "staff_id",
        ),
        gettext_lazy("The student or staff ID"),
        person_id,
        vague_names=("编号", "账号"),
    ),
    Field(
        "name",
        ("姓名", "学生姓名", "教师姓名", "student_name", "teacher_name"),
        gettext_lazy("The person's name"),
        person_name,
    ),
    Field(
        "kind",
        ("身份", "人员类别", "人员类型"),
        gettext_lazy("student (学生) or staff (教职工). Not needed where the ID is headed 学号 or 工号"),
        _kind,
        Needs.NOTHING,
        ("类别", "类型"),
    ),
    Field(
        "department",
        ("院系", "学院", "所属学院", "所在学院", "所在院系", "所属院系", "系部"),
        gettext_lazy("The person's own department"),
        text_for(Department, "name"),
        Needs.NOTHING,
        vague_names=("部门", "单位", "所在单位"),
        is_detail=True,
    ),
    replace(CLASS, vague_names=()),
    Field("title", ("职称",), gettext_lazy("Professional title"), text_for(Person, "title"), Needs.NOTHING),
    Field("email", ("邮箱", "电子邮箱", "电子邮件", "e-mail"), gettext_lazy("Email"), _email, Needs.NOTHING),
    Field(
        "roles",
        ("角色", "role"),
        gettext_lazy(
            "Any of teacher (教师), expert (督导), leader (领导), assistant (教学秘书), office (教务处) and "
            "admin (管理员), with ; between them"
        ),
        _roles,
        Needs.NOTHING,
    ),
)


def prepare(upload: Upload) -> Write:
    source, directory = Source(upload, FIELDS), Directory()
    directory.codes.admit(source.distinct("id"))
    said = Agreement(source.faults)
    roles, keys = _read(source, directory, said)
    granter = _Granter(directory, upload.actor)
    for code, rows_by_role in roles.items():
        values: Values = {
            field: said.value(code, key) for key, field in _STORED_AS.items() if key in keys[code]
        }
        if (department := values.get("department__name")) is not None:
            values["department__name"] = directory.departments.spell(department) if department else None
        directory.people.put(code, values)
        person = directory.people.stored.get(code, {}) | values
        for role, row in rows_by_role.items():
            source.faults.parse(row, "roles", partial(granter.grant, code, person), role)
    source.faults.raise_if_any()
    notes = source.notes + respelling_notes(directory.codes) + granter.notes
    return partial(_write, upload, directory, {said.value(code, "kind") for code in roles}, notes)


def _read(
    source: Source, directory: Directory, said: Agreement
) -> tuple[dict[str, dict[str, Place]], dict[str, set[str]]]:
    roles: defaultdict[str, dict[str, Place]] = defaultdict(dict)  # The row that first gives each.
    keys: defaultdict[str, set[str]] = defaultdict(set)  # The columns of the tables that list each person.
    for row, record in source:
        if record["kind"] == "" and source.has(row, "kind"):
            source.faults.add(row, "kind", empty_cell())
        if not record["id"] or not record["name"]:
            continue
        identify = partial(directory.identify, name=record["name"], may_rename=True)
        if code := source.faults.parse(row, "id", identify, record["id"]):
            if not source.has(row, "kind"):
                record["kind"] = directory.people.stored.get(code, {}).get("kind") or _implied_kind(
                    source, row
                )
            for key in _STORED_AS:
                if key == "kind" or source.has(row, key):
                    keys[code].add(key)
                    said.note(row, code, key, record[key])
            roles[code] = dict.fromkeys(record["roles"] or (), row) | roles[code]
    return roles, keys


def _implied_kind(source: Source, row: Place) -> str:
    """A list by class seldom says that it holds students, but its IDs are headed 学号."""
    table = source.tables[row.table]
    header = fold(table.columns["id"].header)
    is_student = "学号" in header or "student" in header
    is_staff = any(word in header for word in ("工号", "teacher", "staff")) and "学工号" not in header
    if is_student != is_staff:
        return Person.Kind.STUDENT.value if is_student else Person.Kind.STAFF.value
    text = _("The file does not say whether its new people are students or staff. Which are they?")
    choices = [(value, str(label)) for value, label in Person.Kind.choices]
    return source.faults.ask(source.header(row.table), "id", Question("people-are", "", text, choices))


def _write(upload: Upload, directory: Directory, kinds: set[str], notes: list[str]) -> Summary:
    """A list of students says nothing about staff. No file deactivates an administrator or whoever imports it."""
    stored, given = directory.people.stored, directory.people.given
    missing = [
        code
        for code, person in stored.items()
        if code not in given and person["is_active"] and person["kind"] in kinds
        if (RoleName.ADMIN, None) not in directory.held[code] and code != getattr(upload.actor, "code", None)
    ]
    if count := sum(not stored[code]["is_active"] for code in given & stored.keys()):
        note = _(
            "People in the file who are deactivated, and stay so until an administrator changes that: %(count)d."
        )
        notes = [*notes, note % {"count": count}]
    directory.save()
    people, departments = directory.tallies()
    if upload.remove_missing:
        for codes in batches(missing):
            Person.objects.filter(code__in=codes).update(is_active=False)
        people = people._replace(removed=len(missing))
    left_out = list(map(directory.describe, sorted(missing)))
    return Summary([people, departments], notes, "", directory.listings(), left_out, directory.roles_given())


class _Granter:
    def __init__(self, directory: Directory, actor: Person | None) -> None:
        self.directory = directory
        self.may_grant_all = actor is None or bool(scope_of(actor, Can.MANAGE_PEOPLE))
        self.notes: list[str] = []

    def grant(self, code: str, person: Values, role: str) -> None:
        places = {place for name, place in self.directory.held[code] if name == role}
        if None in places or role == person["kind"] == RoleName.STUDENT:
            return
        if role in _DEPARTMENT_ROLES:
            if department := person.get("department__name"):
                self.directory.grant(code, role, department)
            elif not places:
                raise Refusal(
                    _("The role %(role)s is for the person's department, so give one.") % {"role": role}
                )
        elif places:
            # A file cannot say that a role is limited, so importing an exported list must not widen it.
            note = _("%(code)s keeps the role %(role)s for a department only. An administrator can widen it.")
            self.notes.append(note % {"code": code, "role": role})
        elif role in _PROTECTED_ROLES and not self.may_grant_all:
            raise Refusal(_("Only an administrator may give the role %(role)s.") % {"role": role})
        else:
            self.directory.grant(code, role)

"""A term's roster: it adds and updates sections and their people, and on request ends those it leaves out."""

from django.utils.translation import gettext as _

from accounts.models import Person, RoleName
from campus import terms
from campus.models import Assignment, Course, Enrolment, Section, Term
from campus.sections import timetable
from evaluation.rounds import lifecycle
from imports.kinds.roster.fields import FIELDS
from imports.kinds.roster.memberships import Memberships
from imports.kinds.roster.rows import RosterRows, SectionRows
from imports.records.changes import Changes, Values
from imports.records.codes import Codes, respelling_notes
from imports.records.directory import Directory
from imports.records.source import Source
from imports.upload import Question, Summary, Upload, Write, yes_or_no


def prepare(upload: Upload) -> Write:
    return _Roster(upload).write


class _Roster:
    def __init__(self, upload: Upload) -> None:
        # A new term is made only when the file has passed.
        self.term_name = upload.term or terms.find(None).code
        term = Term.objects.filter(code=terms.spell(self.term_name)[0]).first()
        source = Source(upload, FIELDS)
        self.faults, self.actor = source.faults, upload.actor
        self.directory = Directory()
        self.courses = Changes(Course.objects.all(), "name")
        self.sections = Changes(
            term.sections.all() if term else Section.objects.none(),
            *("course__code", "department__name", "course_type", "schedule", "room"),
        )
        self.assignments = Memberships(Assignment, "teacher", term)
        self.enrolments = Memberships(Enrolment, "student", term)

        section_codes, course_codes = Codes(self.sections.stored), Codes(self.courses.stored)
        roster = RosterRows(source, self.directory, section_codes, course_codes)
        self.said = roster.said
        for code, rows in roster.sections.items():
            self._check_section(code, rows)
            self._put_section(code, rows)
        self._check_teachers(list(roster.sections.values()))
        self.faults.raise_if_any()
        self._put_people(list(roster.sections.values()))
        if upload.remove_missing:
            self.assignments.end_missing()
            self.enrolments.end_missing()
        self.notes = source.notes + respelling_notes(self.directory.codes, section_codes, course_codes)
        if resumed := len(self.assignments.resumed) + len(self.enrolments.resumed):
            note = _(
                "Enrolments and teaching assignments that had ended, and resume with this file: %(count)d."
            )
            self.notes.append(note % {"count": resumed})

    def _check_section(self, code: str, rows: SectionRows) -> None:
        teachers, students = self.assignments.current[code].keys(), self.enrolments.current[code].keys()
        for person in (rows.teachers.keys() | teachers) & (rows.students.keys() | students):
            cause = _("%(id)s cannot both teach and attend the section %(section)s.") % {
                "id": person,
                "section": code,
            }
            if person in rows.students:
                self.faults.add(rows.students[person], "student_id", cause)
            elif person in rows.teachers:
                self.faults.add(rows.teachers[person], "teacher_id", cause)
        stored, course = self.sections.stored.get(code), self.said.value(code, "course_code")
        # With all its people listed it is the same section, corrected. Otherwise two sections share a code.
        is_whole = teachers <= rows.teachers.keys() and students <= rows.students.keys()
        if stored and stored["course__code"] != course and not is_whole:
            cause = _(
                "The section %(code)s has two courses: %(stored)s in the records, and %(course)s here. "
                "To correct its course, list all its teachers and students."
            )
            values = {"code": code, "stored": stored["course__code"], "course": course}
            self.faults.add(rows.first_row, "course_code", cause % values)

    def _check_teachers(self, sections: list[SectionRows]) -> None:
        """A student's ID in the teachers' column is more often a slip than a teaching assistant."""
        attending = {code for rows in sections for code in rows.students}
        for code, row in {code: row for rows in sections for code, row in rows.teachers.items()}.items():
            stored = self.directory.people.stored.get(code)
            is_student = stored["kind"] == Person.Kind.STUDENT if stored else code in attending
            if is_student and all(role != RoleName.TEACHER for role, _place in self.directory.held[code]):
                text = _("%(id)s is a student. Do they teach, and so read and enter their section's marks?")
                question = Question("student-teaches", code, text % {"id": code}, yes_or_no())
                if self.faults.ask(row, "teacher_id", question) == "no":
                    self.faults.add(row, "teacher_id", _("This is a student's ID. Give the teacher's."))

    def _put_section(self, code: str, rows: SectionRows) -> None:
        course = self.said.value(code, "course_code")
        self.courses.put(course, {"name": self.said.value(course, "course_name")})
        values = {
            "course__code": course,
            "department__name": self.directory.departments.spell(self.said.value(code, "department")),
            "course_type": self.said.value(code, "course_type"),
        }
        # A section that meets twice a week often has a row for each meeting.
        for key, meetings in rows.meetings.items():
            parse = next(field.parse for field in FIELDS if field.key == key)
            values[key] = (
                self.faults.parse(max(meetings.values()), key, parse, "; ".join(sorted(meetings))) or ""
            )
        self.sections.put(code, {field: value for field, value in values.items() if value})
        self.assignments.put(code, rows.teachers)
        self.enrolments.put(code, rows.students)

    def _put_people(self, sections: list[SectionRows]) -> None:
        teachers = dict.fromkeys(code for rows in sections for code in rows.teachers)
        students = dict.fromkeys(code for rows in sections for code in rows.students)
        people = self.directory.people
        for code in teachers | students:
            values: Values = {}
            if code not in people.stored:
                kind = Person.Kind.STUDENT if code in students else Person.Kind.STAFF
                values = {"name": self.said.value(code, "name"), "kind": kind}
            elif code in students and people.stored[code]["kind"] == Person.Kind.STAFF:
                self.directory.grant(code, RoleName.STUDENT)  # Without it they could not rate the course.
            if class_name := self.said.value(code, "class"):
                values["class_name"] = class_name
            people.put(code, values)
            if code in teachers:
                self.directory.grant(code, RoleName.TEACHER)

    def write(self) -> Summary:
        term = terms.find_or_create(self.term_name)
        people, departments = self.directory.save()
        related = {"course__code": self.courses.save({}), "department__name": departments}
        sections = self.sections.save(related, term=term)
        self.assignments.save(sections, people)
        self.enrolments.save(sections, people)
        timetable.drop_teacher_roles(
            {people[code] for _section, code in self.assignments.missing}, self.actor
        )
        lifecycle.cover_new_assignments()
        tallies = [
            *self.directory.tallies(),
            self.courses.tally(_("Courses")),
            self.sections.tally(_("Sections")),
            self.assignments.tally(_("Teaching assignments")),
            self.enrolments.tally(_("Enrolments")),
        ]
        listings = [
            *self.directory.listings(),
            *self.courses.listings(_("Courses")),
            *self.sections.listings(_("Sections")),
            *self.assignments.listings(_("Teaching assignments")),
            *self.enrolments.listings(_("Enrolments")),
        ]
        missing = [
            f"{section}: {self.directory.describe(person)} · {role.label}"
            for role, members in ((RoleName.TEACHER, self.assignments), (RoleName.STUDENT, self.enrolments))
            for section, person in sorted(members.missing)
        ]
        return Summary(tallies, self.notes, term.code, listings, missing)

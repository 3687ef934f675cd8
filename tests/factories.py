"""Small builders for the things that most tests need."""

from datetime import date, timedelta
from decimal import Decimal

import factory
from django.utils import timezone
from factory.django import DjangoModelFactory

from accounts.models import Department, Person, Role
from campus.models import Assignment, Course, Enrolment, Section, Term
from evaluation import questionnaires, rounds
from evaluation.models import Round
from evaluation.questions import Question


class DepartmentFactory(DjangoModelFactory):
    class Meta:
        model = Department
        django_get_or_create = ["name"]

    name = "Mechanics"


class StudentFactory(DjangoModelFactory):
    class Meta:
        model = Person

    code = factory.Sequence(lambda n: f"2025{n:05}")
    name = factory.Sequence(lambda n: f"Student {n}")
    kind = Person.Kind.STUDENT


class TermFactory(DjangoModelFactory):
    class Meta:
        model = Term
        django_get_or_create = ["code"]

    code = "2025-2026-1"
    starts_on = date(2025, 9, 1)


class CourseFactory(DjangoModelFactory):
    class Meta:
        model = Course

    code = factory.Sequence(lambda n: f"C{n}")
    name = factory.Sequence(lambda n: f"Course {n}")


class SectionFactory(DjangoModelFactory):
    class Meta:
        model = Section

    term = factory.SubFactory(TermFactory)
    course = factory.SubFactory(CourseFactory)
    code = factory.LazyAttribute(lambda section: f"{section.course.code}-01")
    department = factory.SubFactory(DepartmentFactory)


class StaffFactory(StudentFactory):
    code = factory.Sequence(lambda n: f"0{n:04}")
    name = factory.Sequence(lambda n: f"Staff {n}")
    kind = Person.Kind.STAFF
    department = factory.SubFactory(DepartmentFactory)


def staff(*roles, scope=None, **fields):
    """A member of staff with these roles, for the college or for the department `scope`."""
    person = StaffFactory(**fields)
    Role.objects.bulk_create(Role(person=person, name=role, department=scope) for role in roles)
    return person


def teach(students=5, teacher=None, section=None, **section_fields):
    """A teaching assignment, in a section that gains this many students."""
    section = section or SectionFactory(**section_fields)
    enrolled = Person.objects.bulk_create(StudentFactory.build_batch(students))
    Enrolment.objects.bulk_create(Enrolment(section=section, student=student) for student in enrolled)
    teacher = teacher or staff("teacher", department=section.department)
    return Assignment.objects.create(section=section, teacher=teacher)


def students_of(assignment):
    return list(Person.objects.filter(enrolments__section=assignment.section).order_by("pk"))


def questionnaire(name="Short", weights=(3, 1), top=5):
    """Indicators q1, q2, ... and an overall question."""
    questions = [
        Question(f"q{n}", f"Indicator {n}", Decimal(w), top, "Teaching") for n, w in enumerate(weights, 1)
    ]
    return questionnaires.save(name, [*questions, Question("overall", "Overall", top=top)])[0]


def draft_round(form=None, parties=("student", "peer", "expert", "leader"), **fields):
    fields = {
        "term": TermFactory(),
        "name": "Final",
        "closes_at": timezone.now() + timedelta(days=7),
        **fields,
    }
    return rounds.save_draft(Round(**fields), dict.fromkeys(parties, form or questionnaire()), None)


def open_round(*args, **fields):
    round_ = draft_round(*args, **fields)
    rounds.open_round(round_, None)
    return round_

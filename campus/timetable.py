"""Making and correcting the timetable by hand. Enrolments and assignments end, and are never deleted."""

from collections.abc import Sequence

from django.db import IntegrityError, transaction
from django.db.models import Model, ProtectedError, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.models import Person, Role, RoleName
from campus.models import Assignment, Enrolment, Section
from common import audit
from common.errors import Refusal


def save(record: Model, actor: Person, fields: Sequence[str]) -> None:
    """A term, course, section, club or the like. Only `fields` are written, so a lock made meanwhile stands."""
    try:
        with transaction.atomic():
            record.save(update_fields=fields if record.pk else None)
            audit.record(actor, gettext_noop("Edited the timetable"), record)
    except IntegrityError as error:
        raise Refusal(_("That code or name is already in use.")) from error


@transaction.atomic
def delete(record: Model, actor: Person) -> None:
    audit.record(actor, gettext_noop("Deleted from the timetable"), record)
    try:
        record.delete()
    except ProtectedError as error:
        raise Refusal(_("%(name)s is in use, so it cannot be deleted.") % {"name": record}) from error


@transaction.atomic
def add_teacher(section: Section, teacher: Person, actor: Person) -> None:
    _refuse_own(section, actor)
    if section.enrolments.filter(student=teacher, ended_at=None).exists():
        raise Refusal(_cannot_do_both(teacher, section))
    Assignment.objects.update_or_create(section=section, teacher=teacher, defaults={"ended_at": None})
    if not teacher.roles.filter(name=RoleName.TEACHER).exists():
        Role.objects.create(person=teacher, name=RoleName.TEACHER)
    audit.record(actor, gettext_noop("Added a teacher"), section, str(teacher))


@transaction.atomic
def end_assignment(assignment: Assignment, actor: Person) -> None:
    """The ballots that the teacher has had stay theirs."""
    _refuse_own(assignment.section, actor)
    Assignment.objects.filter(pk=assignment.pk, ended_at=None).update(ended_at=timezone.now())
    audit.record(
        actor, gettext_noop("Ended a teaching assignment"), assignment.section, str(assignment.teacher)
    )


@transaction.atomic
def enrol(section: Section, students: Sequence[Person], actor: Person) -> None:
    _refuse_own(section, actor)
    if both := Person.objects.filter(
        assignments__section=section, assignments__ended_at=None, pk__in=[s.pk for s in students]
    ):
        raise Refusal(*(_cannot_do_both(person, section) for person in both))
    for student in students:
        Enrolment.objects.update_or_create(section=section, student=student, defaults={"ended_at": None})
        if student.kind != Person.Kind.STUDENT:
            Role.objects.get_or_create(person=student, name=RoleName.STUDENT, department=None)
    audit.record(
        actor, gettext_noop("Enrolled students"), section, ", ".join(student.code for student in students)
    )


@transaction.atomic
def change_enrolments(section: Section, enrolments: QuerySet[Enrolment], change: str, actor: Person) -> None:
    """`change` is `end`, `excuse` or `restore`. A ballot that was cast stays in its box whichever it is."""
    _refuse_own(section, actor)
    action, fields = {
        "end": (gettext_noop("Ended enrolments"), {"ended_at": timezone.now()}),
        "excuse": (gettext_noop("Excused students from rating"), {"is_excused": True}),
        "restore": (gettext_noop("Restored enrolments"), {"ended_at": None, "is_excused": False}),
    }[change]
    audit.record(actor, action, section, ", ".join(enrolments.values_list("student__code", flat=True)))
    enrolments.update(**fields)  # type: ignore[arg-type]


def _refuse_own(section: Section, actor: Person) -> None:
    if section.is_taught_by(actor):
        raise Refusal(_("You teach this section, so someone else must change who is in it."))


def _cannot_do_both(person: Person, section: Section) -> str:
    return _("%(id)s cannot both teach and attend the section %(section)s.") % {
        "id": person.code,
        "section": section,
    }

"""Finding a teacher, a course or a class in any term. It gives names and addresses, never a figure."""

from django.db.models import Q, QuerySet
from django.urls import reverse

from accounts.access import Scope
from accounts.models import Person, Role, RoleName
from campus.models import Assignment, Course, Enrolment, Section
from monitoring import history

MOST_NAMES = 12


def classes_within(scope: Scope) -> QuerySet[Assignment]:
    """A department's sections, and its teachers' classes elsewhere."""
    if scope.college:
        return Assignment.objects.all()
    return Assignment.objects.filter(scope.q("section__department") | scope.q("teacher__department"))


def classes(scope: Scope, text: str) -> QuerySet[Assignment]:
    """By section, course or teacher, or by the whole name of their students' own class. The newest term first."""
    attended = Enrolment.objects.filter(
        student__in=_ids(Person.objects.filter(class_name=text)), ended_at=None
    )
    found = (
        Q(section__code__icontains=text)
        | Q(section__in=Section.objects.filter(course__in=Course.objects.filter(_named(text))))
        | Q(section__in=attended.values("section"))
        | Q(teacher__in=_staff(text))
    )
    return classes_within(scope).filter(found).order_by("-section__term__starts_on", "section__code", "pk")


def courses(scope: Scope, text: str) -> list[Course]:
    taught = Section.objects.filter(pk__in=classes_within(scope).values("section")).values("course")
    within = Q() if scope.college else Q(pk__in=taught)
    return list(Course.objects.filter(_named(text), within).order_by("code")[: MOST_NAMES + 1])


def teachers(viewer: Person, scope: Scope, text: str) -> list[tuple[Person, str]]:
    """Each with the address of their newest result that `viewer` may see, or else of their classes."""
    appointed = Q(pk__in=Role.objects.filter(name=RoleName.TEACHER).values("person")) & scope.q("department")
    found = _staff(text).filter(appointed | Q(pk__in=classes_within(scope).values("teacher")))
    people = list(found.select_related("department").order_by("code")[: MOST_NAMES + 1])
    published = history.publications()
    rows = set(
        history.results(viewer, published).filter(teacher__in=people).values_list("teacher", "result_set")
    )
    newest = {person: one for one in published for person in people if (person.pk, one.pk) in rows}
    return [
        (
            person,
            history.teacher_url(viewer, person.pk, newest[person])
            if person in newest
            else reverse("search", query={"q": person.code}, fragment="classes"),
        )
        for person in people
    ]


def _staff(text: str) -> QuerySet[Person]:
    return Person.objects.filter(_named(text), kind=Person.Kind.STAFF)


def _named(text: str) -> Q:
    return Q(name__icontains=text) | Q(code__icontains=text)


def _ids(people: QuerySet[Person]) -> list[int]:
    """Fetched first, so that the usual search, which names no such class, reads no enrolment."""
    return list(people.values_list("pk", flat=True))

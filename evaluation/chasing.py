"""Who has yet to respond, and reminding them. All of it ends at the seal, and spares the viewer's own sections."""

from collections import Counter
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_noop

from accounts import notices
from accounts.access import Scope
from accounts.models import Notice, Person
from campus.models import Assignment
from common import audit
from evaluation import boxes, invitations
from evaluation.models import Receipt, Skip
from evaluation.progress import Completion

REMINDER = gettext_noop("Please rate your teachers before the round closes. Your ballots are anonymous.")
REMINDER_GAP = timedelta(hours=20)


def not_yet_responded(viewer: Person, scope: Scope) -> QuerySet[Any]:
    """Students with ballots still to cast, each with the number in `missing`."""
    names = {"code": F("student__code"), "name": F("student__name"), "class_name": F("student__class_name")}
    return _missing(viewer, scope).values("student", **names).annotate(missing=Count("pk"))


def by_class(viewer: Person, scope: Scope) -> list[Completion]:
    """The class furthest behind first."""
    due, missing = (
        Counter(dict(rows.values_list("student__class_name").annotate(Count("pk"))))
        for rows in (_asked(viewer, scope), _missing(viewer, scope))
    )
    classes = (Completion(name, count - missing[name], count) for name, count in due.items())
    return sorted(classes, key=lambda one: (one.percent, one.of))


@transaction.atomic
def remind(viewer: Person, scope: Scope) -> int:
    """Says how many were reminded. Nobody is reminded more than once a day."""
    recent = Notice.objects.filter(message=REMINDER, created_at__gt=timezone.now() - REMINDER_GAP)
    students = set(_missing(viewer, scope).values_list("student", flat=True)) - set(
        recent.values_list("person", flat=True)
    )
    Notice.objects.filter(message=REMINDER, created_at__lte=timezone.now() - REMINDER_GAP).delete()
    if students:
        audit.record(viewer, gettext_noop("Sent reminders"), len(students))
    return notices.send(students, REMINDER)


def _asked(viewer: Person, scope: Scope) -> QuerySet[Any]:
    """A row for each student and online box, with the box's id in `box`."""
    online = boxes.taking_ballots().filter(
        scope.q("subject__section__department"), is_paper=False, subject__assignment__ended_at=None
    )
    online = online.exclude(subject__section__in=Assignment.objects.filter(teacher=viewer).values("section"))
    return invitations.enrolments().annotate(box=F("section__subjects")).filter(box__in=online.values("pk"))


def _missing(viewer: Person, scope: Scope) -> QuerySet[Any]:
    return _asked(viewer, scope).filter(
        ~Exists(Receipt.objects.filter(box=OuterRef("box"), rater=OuterRef("student"))),
        ~Exists(Skip.objects.filter(box=OuterRef("box"), student=OuterRef("student"))),
    )

"""How many have responded. Counts only: nothing here reads an answer."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from django.db.models import Count, Exists, F, OuterRef, QuerySet, Sum
from django.db.models.functions import Coalesce

from accounts.access import Scope
from accounts.models import Person
from campus.models import Assignment, Enrolment
from common.queries import count_of
from evaluation import rounds
from evaluation.models import Box, Part, Rating, Receipt, Round, Subject


class PartProgress(NamedTuple):
    part: Part
    submitted: int
    # In an anonymous part: ballots in, of those invited. In a named one: classes visited, of all classes.
    done: int
    due: int

    @property
    def percent(self) -> int:
        return min(100, 100 * self.done // self.due) if self.due else 0


def by_part(round_: Round, scope: Scope) -> Iterator[PartProgress]:
    for part in round_.parts.select_related("questionnaire").order_by("pk"):
        subjects = part.subjects.filter(scope.q("section__department"))
        if part.is_anonymous:
            submitted = Box.objects.filter(subject__in=subjects).aggregate(sum=Sum("count", default=0))["sum"]
            invited = Enrolment.objects.filter(section__subjects__in=subjects, ended_at=None).count()
            yield PartProgress(part, submitted, submitted, invited)
        else:
            counts = Rating.objects.filter(subject__in=subjects).aggregate(
                ratings=Count("pk"), visited=Count("subject", distinct=True)
            )
            yield PartProgress(part, counts["ratings"], counts["visited"], subjects.count())


def of_rounds(listed: Iterable[Round], scope: Scope) -> list[tuple[Round, list[PartProgress]]]:
    return [(round_, list(by_part(round_, scope))) for round_ in listed]


def counted(subjects: QuerySet[Subject]) -> QuerySet[Any]:
    """Add `enrolled` and `submitted` to each subject."""
    return subjects.annotate(
        enrolled=count_of(Enrolment.objects.filter(ended_at=None), "section", "section"),
        submitted=Coalesce(
            F("box__count"),
            count_of(Rating.objects.all(), "subject"),
            output_field=Box._meta.get_field("count"),
        ),
    )


def not_yet_responded(viewer: Person, scope: Scope) -> QuerySet[Any]:
    """Students with ballots still to cast, each with the number in `missing`.

    The list ends at the seal, and leaves out the sections that the viewer teaches.
    """
    own = Assignment.objects.filter(teacher=viewer).values("section")
    boxes = Box.objects.filter(
        scope.q("subject__section__department"),
        is_sealed=False,
        is_paper=False,
        subject__part__round__in=rounds.open_rounds(),
        subject__assignment__ended_at=None,
    ).exclude(subject__section__in=own)
    due = boxes.annotate(
        student=F("subject__section__enrolments__student"), left=F("subject__section__enrolments__ended_at")
    )
    return (
        due.filter(
            ~Exists(Receipt.objects.filter(box=OuterRef("pk"), rater=OuterRef("student"))),
            left=None,
            student__isnull=False,
        )
        .values(
            code=F("subject__section__enrolments__student__code"),
            name=F("subject__section__enrolments__student__name"),
            class_name=F("subject__section__enrolments__student__class_name"),
        )
        .annotate(missing=Count("pk"))
    )

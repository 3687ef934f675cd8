"""When a student may see a mark: only once it can no longer buy or punish a rating."""

from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Person
from campus.models import Enrolment, Term
from evaluation.ballots import casting
from evaluation.models import Box, Round
from scoring.publication import results


def of_student(student: Person, term: Term) -> list[tuple[Enrolment, bool]]:
    """Each enrolment, and whether its mark is shown: once the student has rated the section, or its round has closed."""
    enrolments = student.enrolments.filter(section__term=term, ended_at=None).select_related(
        "section__course", "section__term", "mark"
    )
    boxes = Box.objects.filter(
        subject__section__in=enrolments.values("section"), subject__part__round__kind=Round.Kind.SUMMATIVE
    )
    asked = _sections(boxes)
    unfinished = _sections(boxes.filter(is_sealed=False, deadline__gt=timezone.now()))
    rated = _sections(boxes.filter(receipts__rater=student))
    pending = {
        task.section_id for task in casting.open_tasks(student) if task.is_summative and not task.is_done
    }
    is_published = results.publications_of(term).exists()

    def is_shown(section: int) -> bool:
        if section in unfinished:
            return section in rated - pending
        return section in asked or is_published

    return [(enrolment, is_shown(enrolment.section_id)) for enrolment in enrolments.order_by("section__code")]


def _sections(boxes: QuerySet[Box]) -> set[int]:
    return set(boxes.values_list("subject__section", flat=True))

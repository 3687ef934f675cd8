"""A teacher's reply to a class, so that students see that rating changes something."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts import notices
from accounts.models import Person
from campus.models import Section, Term
from common import audit
from common.errors import Refusal
from evaluation import boxes, rounds
from evaluation.models import Party, Round, Subject
from monitoring.models import Reply


def answerable(teacher: Person) -> QuerySet[Subject]:
    """The classes whose ratings the teacher may read by now, once for each round."""
    published = Q(section__term__in=Term.objects.filter(result_sets__number=1))
    readable = Q(part__round__kind=Round.Kind.FORMATIVE) | published & ~Q(
        section__marks_state=Section.Marks.OPEN
    )
    rated = Subject.objects.filter(
        readable, assignment__teacher=teacher, part__party=Party.STUDENT, box__count__gt=0
    )
    return (
        rated.exclude(part__round__in=rounds.unfinished_rounds())
        .select_related("section__course", "section__term", "part__round", "reply")
        .order_by("-section__term", "-part__round", "section__code")
    )


def for_student(student: Person) -> QuerySet[Reply]:
    """Everyone in the class reads it, whether or not they rated."""
    sections = student.enrolments.filter(ended_at=None).values("section")
    return (
        Reply.objects.filter(subject__section__in=sections)
        .exclude(text="")
        .select_related("subject__section__course", "subject__section__term", "subject__assignment__teacher")
        .order_by("-written_at")
    )


@transaction.atomic
def post(subject: Subject, teacher: Person, text: str) -> None:
    """Write or rewrite the reply, or with no text take it down."""
    if not answerable(teacher).filter(pk=subject.pk).exists():
        raise Refusal(_("You can reply to a class once you may read its ratings."))
    if not text and not Reply.objects.filter(subject=subject).exists():
        raise Refusal(_("Write your reply first."))
    if text and boxes.taking_ballots().filter(
        subject__assignment=subject.assignment_id, subject__part__counts=True
    ):
        raise Refusal(_("This class is rating you now. You can reply once that round has closed."))
    section = subject.section
    if Reply.objects.update_or_create(subject=subject, defaults={"text": text, "written_at": timezone.now()})[
        1
    ]:
        notices.send(
            section.enrolments.filter(ended_at=None).values_list("student", flat=True),
            gettext_noop("%(teacher)s has replied to your class's ratings of %(course)s."),
            reverse("replies"),
            teacher=teacher.name,
            course=section.course.name,
        )
    audit.record(teacher, gettext_noop("Replied to a class"), f"{section.term} {section}", text)

"""Which students are asked to rate."""

from django.db.models import QuerySet

from campus.models import ASKED, Enrolment


def enrolments() -> QuerySet[Enrolment]:
    """Those that have not ended, less students on leave."""
    return Enrolment.objects.filter(ASKED)


def lapsed() -> QuerySet[Enrolment]:
    return Enrolment.objects.exclude(ASKED)

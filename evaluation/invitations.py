"""Which students are asked to rate."""

from django.db.models import Q, QuerySet

from campus.models import Enrolment

ASKED = Q(ended_at=None, is_excused=False)


def enrolments() -> QuerySet[Enrolment]:
    """Those that have not ended, less students on leave."""
    return Enrolment.objects.filter(ASKED)


def lapsed() -> QuerySet[Enrolment]:
    return Enrolment.objects.exclude(ASKED)

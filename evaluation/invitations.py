"""Which students are asked to rate."""

from django.db.models import QuerySet

from campus.models import Enrolment


def enrolments() -> QuerySet[Enrolment]:
    """Those that have not ended, less students on leave."""
    return Enrolment.objects.filter(ended_at=None, is_excused=False)

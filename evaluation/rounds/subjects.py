"""Making the subjects and boxes of a round's parts."""

from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from campus.models import Assignment
from common import revisions
from common.queries import create_with_ids
from evaluation.models import Box, Part, Questionnaire, Round, Subject
from evaluation.surveys.kinds import KINDS

BATCH = 5000


def advance_revision(subject: Subject) -> None:
    """Note a change to a summative rating. The office must not learn when a follow-up visit was made."""
    if subject.part.round.kind == Round.Kind.SUMMATIVE:
        revisions.advance(subject.part.round.term_id)


def assignments_of(round_: Round) -> QuerySet[Assignment]:
    limits = {"section__department": round_.department_id, "section": round_.section_id}
    current = Assignment.objects.filter(section__term=round_.term_id, ended_at=None)
    return current.filter(**{field: value for field, value in limits.items() if value})


def with_ballots(*, imported: bool) -> QuerySet[Box, Any]:
    """The ids of the assignments that have counting ballots, from files or from the product's own rounds."""
    own = Q(subject__part__round__imported_for="")
    counting = Box.objects.filter(~own if imported else own, count__gt=0, subject__part__counts=True)
    return counting.values("subject__assignment")


def add_missing(round_: Round) -> None:
    parts = list(round_.parts.select_related("questionnaire").order_by("pk"))
    for part in parts:
        missing = _missing_topics(round_, part) if round_.survey else _missing(round_, part, parts)
        added = create_with_ids(Subject, missing, BATCH)
        if part.is_anonymous:
            deadline = round_.closes_at if round_.closes_at > timezone.now() else round_.ends_at
            shared = {"questionnaire": part.questionnaire, "opens_at": round_.opens_at, "deadline": deadline}
            Box.objects.bulk_create((Box(subject=subject, **shared) for subject in added), BATCH)


def _missing_topics(round_: Round, part: Part) -> list[Subject]:
    """The subjects that a survey lacks, less those whose ballots for the term came from a file."""
    about = KINDS[round_.survey].about
    imported = Round.objects.filter(survey=round_.survey, held_in=round_.held_in_id).exclude(imported_for="")
    present = Subject.objects.filter(Q(part=part) | Q(part__round__in=imported))
    wanted = set(about.topics(round_).values_list("pk", flat=True))
    topics = wanted - set(present.values_list(about.field, flat=True))
    return [Subject(part=part, **{f"{about.field}_id": topic}) for topic in sorted(topics)]


def _missing(round_: Round, part: Part, parts: list[Part]) -> list[Subject]:
    """The subjects that a part lacks. A course type's own part takes its classes from the general one."""
    purpose = part.questionnaire.purpose
    alike = [other for other in parts if (other.party, other.questionnaire.purpose) == (part.party, purpose)]
    assignments = assignments_of(round_).order_by("pk")
    if part.course_type:
        assignments = assignments.filter(section__course_type=part.course_type)
    else:
        with_own_part = [other.course_type for other in alike if other.course_type]
        assignments = assignments.exclude(section__course_type__in=with_own_part)
    # A section whose type is corrected during the round stays where it began, and is not rated twice.
    present = Subject.objects.filter(
        part__in=[p for p in alike if p == part or p.course_type != part.course_type]
    )
    if purpose == Questionnaire.Purpose.CLASS:
        lacking = assignments.exclude(section__in=present.values("section"))
        sections = lacking.values_list("section", flat=True)
        return [Subject(part=part, section_id=section) for section in dict.fromkeys(sections)]
    assignments = assignments.exclude(pk__in=present.values("assignment"))
    if part.is_anonymous and part.counts:
        assignments = assignments.exclude(pk__in=with_ballots(imported=True))
    rows = assignments.values_list("pk", "section")
    return [Subject(part=part, assignment_id=one, section_id=section) for one, section in rows]

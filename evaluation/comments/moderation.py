"""Moderating students' comments, and which ones a teacher gets."""

from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Scope
from accounts.models import Person
from common import audit
from common.errors import Refusal
from evaluation.ballots import released
from evaluation.models import Comment, Round, Subject


def to_moderate(round_: Round, moderator: Person, scope: Scope) -> QuerySet[Comment]:
    """The comments that the office may moderate: never those from a section that the moderator teaches."""
    boxes = released.released_boxes(round_.parts.all()).filter(scope.q("subject__section__department"))
    others = boxes.exclude(subject__section__in=moderator.assignments.values("section"))
    # As a subquery, PostgreSQL tries it again for every comment.
    found = Comment.objects.filter(
        box__in=list(others.values_list("pk", flat=True)), revision=F("box__revision")
    )
    return found.filter(is_hidden=True) if is_private(round_) else found


def is_private(round_: Round) -> bool:
    """Whether its comments are for their teachers alone. The office then reads only those that they hide."""
    return round_.kind == Round.Kind.FORMATIVE and not round_.moderation_days


def to_hide(round_: Round, teacher: Person) -> QuerySet[Comment]:
    """In a closed formative round, where nobody else reads them, a teacher can hide their own."""
    if round_.kind != Round.Kind.FORMATIVE or round_.state != Round.State.CLOSED:
        return Comment.objects.none()
    own = released.released_boxes(round_.parts.all()).filter(subject__assignment__teacher=teacher)
    ids = list(own.values_list("pk", flat=True))
    return for_teacher(ids, holding(ids))


@transaction.atomic
def set_hidden(comments: QuerySet[Comment], actor: Person, *, is_hidden: bool) -> int:
    changing = comments.exclude(is_hidden=is_hidden)
    sections = sorted(set(changing.values_list("box__subject__section__code", flat=True)))
    if count := changing.update(is_hidden=is_hidden):
        action = audit.Action.HIDE_COMMENTS if is_hidden else audit.Action.RESTORE_COMMENTS
        audit.record(actor, action, ", ".join(sections), str(count))
    return count


@transaction.atomic
def release(round_: Round, actor: Person) -> None:
    if round_.state != Round.State.CLOSED:
        raise Refusal(_("Comments can be released only once the round has closed."))
    Round.objects.filter(pk=round_.pk, comments_released_by=None).update(comments_released_by=actor)
    audit.record(actor, audit.Action.RELEASE_COMMENTS, round_)


def holding(box_ids: Collection[int]) -> list[Round]:
    """The rounds of these boxes whose comments are still with the office. Nobody releases their own early."""
    moderated = Round.objects.filter(parts__subjects__in=box_ids, moderation_days__gt=0).distinct()
    own = Subject.objects.filter(pk__in=box_ids)
    return [
        round_
        for round_ in moderated
        if round_.holds_comments
        or (
            timezone.now() < round_.comments_due_at
            and own.filter(assignment__teacher=round_.comments_released_by_id).exists()
        )
    ]


def for_teacher(box_ids: Collection[int], held: Iterable[Round]) -> QuerySet[Comment]:
    return Comment.objects.filter(box__in=box_ids, is_hidden=False).exclude(
        box__subject__part__round__in=held
    )

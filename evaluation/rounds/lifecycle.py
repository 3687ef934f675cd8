"""Setting up, scheduling, extending and closing rounds."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Max, ProtectedError, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.access import Scope
from accounts.models import Person
from campus import terms
from common import audit
from common.errors import Refusal
from evaluation.ballots import boxes
from evaluation.models import Box, Part, Party, Questionnaire, Round, Subject
from evaluation.rounds import subjects
from evaluation.surveys import links
from evaluation.surveys.kinds import KINDS

Purpose = Questionnaire.Purpose


class PartChoice(NamedTuple):
    party: str
    questionnaire: Questionnaire
    course_type: str = ""


def unfinished_rounds() -> QuerySet[Round]:
    """The rounds on teaching that are scheduled or open."""
    return _unfinished().filter(survey="")


def open_rounds() -> QuerySet[Round]:
    return unfinished_rounds().filter(opens_at__lte=timezone.now())


def within(scope: Scope) -> QuerySet[Round]:
    """The rounds on teaching that concern some department in `scope`, the newest first."""
    listed = _concerning(scope).filter(survey="").exclude(kind=Round.Kind.FOLLOW_UP)
    return listed.select_related("term", "department")


def surveys_within(scope: Scope) -> QuerySet[Round]:
    return _concerning(scope).exclude(survey="").select_related("held_in", "department")


def boxes_of(round_: Round) -> QuerySet[Box]:
    return Box.objects.filter(subject__part__round=round_)


def add_part(round_: Round, party: str, questionnaire: Questionnaire, course_type: str = "") -> Part:
    is_anonymous = party == Party.STUDENT or bool(round_.survey)
    new = {"is_anonymous": is_anonymous, "counts": _counts(round_, party, questionnaire)}
    return Part.objects.get_or_create(
        new, round=round_, party=party, questionnaire=questionnaire, course_type=course_type
    )[0]


@transaction.atomic
def save_draft(round_: Round, parts: Iterable[PartChoice], actor: Person | None) -> Round:
    if round_.pk:
        _lock_draft(round_)
        round_.parts.all().delete()
    round_.save()
    for part in parts:
        add_part(round_, *part)
    audit.record(actor, audit.Action.SET_UP_ROUND, round_)
    return round_


@transaction.atomic
def delete_draft(round_: Round, actor: Person) -> None:
    _lock_draft(round_)
    audit.record(actor, audit.Action.DELETE_ROUND, round_)
    round_.delete()


def blockers(round_: Round) -> list[str]:
    """What stands in the way of opening. The page lists these, and `open_round` refuses on them."""
    found, parts = [], list(round_.parts.select_related("questionnaire"))
    if not parts:
        found.append(_("No party takes part. Choose a questionnaire for at least one."))
    if round_.survey:
        found += KINDS[round_.survey].blockers(round_)
    elif not subjects.assignments_of(round_).exists():
        found.append(_("There are no sections to rate. Import the term's roster."))
    if round_.closes_at <= timezone.now():
        found.append(_("The closing time has passed. Choose a later one."))
    elif round_.planned_for and round_.closes_at <= round_.planned_for:
        found.append(_("The round would close before it opens."))
    teaching = Counter((p.party, p.course_type) for p in parts if p.questionnaire.purpose == Purpose.TEACHING)
    for party in dict.fromkeys(party for (party, _course_type), uses in teaching.items() if uses > 1):
        text = _("“%(party)s” has two questionnaires on teaching for the same courses. Keep one.")
        found.append(text % {"party": Party(party).label})
    if any(part.is_anonymous and part.questionnaire.purpose == Purpose.CLASS for part in parts):
        found.append(
            _("A questionnaire about the class is for its teacher or an observer, not for its students.")
        )
    return found


def cautions(round_: Round) -> list[str]:
    """What the office should know before opening, though it does not stand in the way."""
    if not round_.parts.filter(is_anonymous=True, counts=True).exists():
        return []
    found, assignments = [], subjects.assignments_of(round_)
    if imported := assignments.filter(pk__in=subjects.with_ballots(imported=True)).count():
        text = _("Classes with imported student ballots, whose students will not be asked again: %(count)d.")
        found.append(text % {"count": imported})
    if twice := assignments.filter(pk__in=subjects.with_ballots(imported=False)).count():
        text = _("Classes that rated in another summative round, so that both will count: %(count)d.")
        found.append(text % {"count": twice})
    rivals = Box.objects.filter(subject__part__round__in=unfinished_rounds(), subject__part__counts=True)
    if overlap := assignments.filter(pk__in=rivals.values("subject__assignment")).count():
        text = _(
            "Classes that another summative round is also asking, so that students would rate twice: %(count)d."
        )
        found.append(text % {"count": overlap})
    return found


@transaction.atomic
def open_round(round_: Round, actor: Person | None) -> None:
    """Open now, or at the planned time. All is made ready here, so that opening needs only the clock."""
    _lock_draft(round_)
    round_.refresh_from_db()
    if found := blockers(round_):
        raise Refusal(*found)
    # A questionnaire's purpose may have been edited since the round was set up.
    for part in round_.parts.select_related("questionnaire"):
        round_.parts.filter(pk=part.pk).update(counts=_counts(round_, part.party, part.questionnaire))
    round_.opens_at = max(filter(None, (timezone.now(), round_.planned_for)))
    round_.save(update_fields=["opens_at"])
    subjects.add_missing(round_)
    audit.record(actor, audit.Action.OPEN_ROUND, round_)


@transaction.atomic
def unschedule(round_: Round, actor: Person) -> None:
    """Make a round that has yet to open a draft again."""
    lock_term(round_)
    list(boxes_of(round_).order_by("pk").select_for_update(of=["self"]).values_list("pk"))
    if _locked(round_).state != Round.State.SCHEDULED:
        raise Refusal(_("This round has already been opened."))
    try:
        boxes_of(round_).delete()
        Subject.objects.filter(part__round=round_).delete()
    except ProtectedError:  # It has answers, and looks scheduled only because the clock was set back.
        raise Refusal(_("This round has already been opened.")) from None
    Round.objects.filter(pk=round_.pk).update(opens_at=None)
    audit.record(actor, audit.Action.UNSCHEDULE_ROUND, round_)


@transaction.atomic
def move_deadline(round_: Round, closes_at: datetime, actor: Person) -> int:
    """Change the closing time, and say how many boxes stay sealed. Those with a later deadline keep it."""
    old = _lock_open(round_, closes_at)
    following = boxes_of(round_).filter(Q(deadline=old.closes_at) | Q(deadline__lt=closes_at))
    following.filter(is_sealed=False).update(deadline=closes_at)
    links.follow_deadline(round_, old.closes_at, closes_at)
    round_.closes_at = closes_at
    round_.extended_to = boxes_of(round_).filter(is_sealed=False).aggregate(last=Max("deadline"))["last"]
    round_.save(update_fields=["closes_at", "extended_to"])
    audit.record(actor, audit.Action.MOVE_DEADLINE, round_, _local(closes_at))
    return count_sealed(round_)


def count_sealed(round_: Round) -> int:
    return boxes_of(round_).filter(Q(is_sealed=True) | Q(deadline__lte=timezone.now())).count()


@transaction.atomic
def extend_box(box: Box, deadline: datetime, actor: Person) -> None:
    """Give one class longer. The round stays open until its last box closes."""
    round_ = _lock_open(box.subject.part.round, deadline)
    if not Box.objects.filter(pk=box.pk, is_sealed=False, deadline__lt=deadline).update(deadline=deadline):
        raise Refusal(_("Only a box that is not yet sealed can be extended, and only to a later time."))
    Round.objects.filter(pk=round_.pk).update(extended_to=max(deadline, round_.ends_at))
    audit.record(actor, audit.Action.EXTEND_DEADLINE, f"{round_} {box.subject.section}", _local(deadline))


@transaction.atomic
def close_round(round_: Round, actor: Person | None) -> None:
    """Close for good: a box that has been read can never take another ballot."""
    _lock_open(round_)
    round_.closes_at, round_.extended_to, round_.is_closed = timezone.now(), None, True
    round_.save(update_fields=["closes_at", "extended_to", "is_closed"])
    boxes.seal(boxes_of(round_))
    audit.record(actor, audit.Action.CLOSE_ROUND, round_)


@transaction.atomic
def cover_new_assignments() -> None:
    """Bring teachers who joined a section after a round opened into that round."""
    growing = unfinished_rounds().exclude(kind=Round.Kind.FOLLOW_UP)
    for round_ in growing.order_by("pk").select_for_update(no_key=True):
        subjects.add_missing(round_)


@transaction.atomic
def cover_new_topics() -> None:
    """Bring sections, clubs and programmes that were added after a survey opened into that survey."""
    for round_ in _unfinished().exclude(survey="").order_by("pk").select_for_update(no_key=True):
        subjects.add_missing(round_)


def lock_term(round_: Round, *, is_change: bool = True) -> None:
    """Lock the round's term before anything else, so that a round never changes during an import."""
    if term := round_.term or round_.held_in:
        terms.lock(term, is_change=is_change)


def _unfinished() -> QuerySet[Round]:
    """Rounds and surveys that are scheduled or open. These filters and `Round.state` must agree."""
    now = timezone.now()
    running = Q(closes_at__gt=now) | Q(extended_to__gt=now)
    return Round.objects.filter(running, opens_at__isnull=False, is_closed=False)


def _concerning(scope: Scope) -> QuerySet[Round]:
    return Round.objects.filter(scope.q("department") | Q(department=None)).order_by("-pk")


def _counts(round_: Round, party: str, questionnaire: Questionnaire) -> bool:
    rates_teaching = questionnaire.purpose == Purpose.TEACHING and party != Party.SELF
    return round_.kind == Round.Kind.SUMMATIVE and rates_teaching


def _local(moment: datetime) -> str:
    return f"{timezone.localtime(moment):%Y-%m-%d %H:%M}"


def _locked(round_: Round) -> Round:
    lock_term(round_)
    if locked := Round.objects.select_for_update(no_key=True).filter(pk=round_.pk).first():
        return locked
    raise Refusal(_("The round is deleted."))


def _lock_draft(round_: Round) -> None:
    if _locked(round_).opens_at:
        raise Refusal(_("This round has already been opened."))


def _lock_open(round_: Round, new_deadline: datetime | None = None) -> Round:
    locked = _locked(round_)
    if locked.state != Round.State.OPEN:
        raise Refusal(_("This round is not open. A closed round cannot be reopened; set up a new one."))
    if new_deadline and new_deadline <= timezone.now():
        raise Refusal(_("The closing time has passed. Choose a later one."))
    boxes.seal_overdue()  # A deadline that has passed is final, whether or not the scheduler has run.
    return locked

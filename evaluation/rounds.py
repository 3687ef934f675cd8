"""Setting up, opening, extending and closing rounds."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from accounts.access import Scope
from accounts.models import Person
from campus.models import Assignment
from common import audit
from common.errors import Refusal
from evaluation import boxes
from evaluation.models import Box, Part, Party, Questionnaire, Round, Subject


def open_rounds() -> QuerySet[Round]:
    now = timezone.now()
    return Round.objects.filter(opens_at__lte=now, closes_at__gt=now)


def within(scope: Scope) -> QuerySet[Round]:
    """The rounds that concern some department in `scope`, the newest first."""
    concerning = Round.objects.filter(scope.q("department") | Q(department=None))
    return concerning.select_related("term", "department").order_by("-pk")


def boxes_of(round_: Round) -> QuerySet[Box]:
    return Box.objects.filter(subject__part__round=round_)


def add_part(round_: Round, party: str, questionnaire: Questionnaire) -> Part:
    return Part.objects.get_or_create(
        round=round_,
        party=party,
        questionnaire=questionnaire,
        defaults={"is_anonymous": party == Party.STUDENT, "counts": round_.kind == Round.Kind.SUMMATIVE},
    )[0]


@transaction.atomic
def save_draft(
    round_: Round, questionnaire_by_party: Mapping[str, Questionnaire], actor: Person | None
) -> Round:
    if round_.pk:
        _lock_draft(round_)
        round_.parts.all().delete()
    round_.save()
    for party, questionnaire in questionnaire_by_party.items():
        add_part(round_, party, questionnaire)
    audit.record(actor, gettext_noop("Set up a round"), round_)
    return round_


@transaction.atomic
def delete_draft(round_: Round, actor: Person) -> None:
    _lock_draft(round_)
    audit.record(actor, gettext_noop("Deleted a round"), round_)
    round_.delete()


def blockers(round_: Round) -> list[str]:
    """What stands in the way of opening. The page lists these, and `open_round` refuses on them."""
    found = []
    if not round_.parts.exists():
        found.append(_("No party takes part. Choose a questionnaire for at least one."))
    if not _assignments(round_).exists():
        found.append(_("There are no sections to rate. Import the term's roster."))
    if round_.closes_at <= timezone.now():
        found.append(_("The closing time has passed. Choose a later one."))
    return found


def cautions(round_: Round) -> list[str]:
    """What the office should know before opening, though it does not stand in the way."""
    if not round_.parts.filter(is_anonymous=True, counts=True).exists():
        return []
    found, assignments = [], _assignments(round_)
    if imported := assignments.filter(pk__in=_with_ballots(imported=True)).count():
        text = _("Classes with imported student ballots, whose students will not be asked again: %(count)d.")
        found.append(text % {"count": imported})
    if twice := assignments.filter(pk__in=_with_ballots(imported=False)).count():
        text = _("Classes that rated in another summative round, so that both will count: %(count)d.")
        found.append(text % {"count": twice})
    return found


@transaction.atomic
def open_round(round_: Round, actor: Person | None) -> None:
    _lock_draft(round_)
    round_.refresh_from_db()
    if found := blockers(round_):
        raise Refusal(*found)
    round_.opens_at = timezone.now()
    round_.save(update_fields=["opens_at"])
    _add_subjects(round_)
    audit.record(actor, gettext_noop("Opened a round"), round_)


@transaction.atomic
def move_deadline(round_: Round, closes_at: datetime, actor: Person) -> None:
    _lock_open(round_)
    if closes_at <= timezone.now():
        raise Refusal(_("The closing time has passed. Choose a later one."))
    _set_deadline(round_, closes_at)
    audit.record(
        actor,
        gettext_noop("Moved a round's deadline"),
        round_,
        f"{timezone.localtime(closes_at):%Y-%m-%d %H:%M}",
    )


@transaction.atomic
def close_round(round_: Round, actor: Person | None) -> None:
    """Close for good: a box that has been read can never take another ballot."""
    _lock_open(round_)
    _set_deadline(round_, timezone.now())
    boxes.seal(boxes_of(round_))
    audit.record(actor, gettext_noop("Closed a round"), round_)


@transaction.atomic
def cover_new_assignments() -> None:
    """Bring teachers who joined a section after a round opened into that round."""
    for round_ in open_rounds().order_by("pk").select_for_update(no_key=True):
        _add_subjects(round_)


def _assignments(round_: Round) -> QuerySet[Assignment]:
    assignments = Assignment.objects.filter(section__term=round_.term_id, ended_at=None)
    return (
        assignments.filter(section__department=round_.department_id) if round_.department_id else assignments
    )


def _with_ballots(*, imported: bool) -> QuerySet[Box, Any]:
    """The ids of the assignments that have counting ballots, from files or from the product's own rounds."""
    own = Q(subject__part__round__imported_for="")
    return Box.objects.filter(~own if imported else own, count__gt=0, subject__part__counts=True).values(
        "subject__assignment"
    )


def _add_subjects(round_: Round) -> None:
    for part in round_.parts.all():
        assignments = _assignments(round_).exclude(subjects__part=part)
        if part.is_anonymous and part.counts:
            assignments = assignments.exclude(pk__in=_with_ballots(imported=True))
        missing = assignments.order_by("pk").values_list("pk", "section")
        subjects = Subject.objects.bulk_create(
            (
                Subject(part=part, assignment_id=assignment, section_id=section)
                for assignment, section in missing
            ),
            5000,
        )
        if part.is_anonymous:
            Box.objects.bulk_create(
                (
                    Box(subject=s, questionnaire_id=part.questionnaire_id, deadline=round_.closes_at)
                    for s in subjects
                ),
                5000,
            )


def _set_deadline(round_: Round, closes_at: datetime) -> None:
    round_.closes_at = closes_at
    round_.save(update_fields=["closes_at"])
    boxes_of(round_).filter(is_sealed=False).update(deadline=closes_at)


def _locked(round_: Round) -> Round:
    return Round.objects.select_for_update(no_key=True).get(pk=round_.pk)


def _lock_draft(round_: Round) -> None:
    if _locked(round_).opens_at:
        raise Refusal(_("This round has already been opened."))


def _lock_open(round_: Round) -> None:
    if _locked(round_).state != Round.State.OPEN:
        raise Refusal(_("This round is not open. A closed round cannot be reopened; set up a new one."))

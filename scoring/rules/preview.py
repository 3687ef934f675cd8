"""What a change to the rules would do to a term, before it is saved.

The preview opens no box further than the saved rules do. It can leave more boxes out, but it never brings
a withheld one back or trims one differently: the difference between two such totals would be a few ballots.
"""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from django.db.models import Exists, OuterRef, QuerySet

from accounts.models import Person
from campus.models import Term
from common import audit
from evaluation.ballots import boxes, released
from evaluation.models import Box, Rating, Round
from scoring.calculation import evidence
from scoring.calculation.evidence import TeacherTerm
from scoring.calculation.facts import Facts
from scoring.calculation.teacher_scores import score_teachers
from scoring.formulas.boxes import LOW_RESPONSE, UNDER_FLOOR
from scoring.formulas.rules import Rules
from scoring.formulas.standings import UNDECIDED
from scoring.marks.mark_book import MarkBook
from scoring.models import RuleSet
from scoring.rules import parameters, rule_sets


class Place(NamedTuple):
    total: Decimal | None
    band: str
    rank: int | None
    department_rank: int | None
    is_tied: bool  # At the quota's line, with the office yet to decide.

    @property
    def outcome(self) -> str:
        """The band, or that a tie leaves it open."""
        return UNDECIDED if self.is_tied else self.band


class Move(NamedTuple):
    teacher: TeacherTerm
    old: Place
    new: Place

    @property
    def gain(self) -> Decimal | None:
        return None if self.old.total is None or self.new.total is None else self.new.total - self.old.total

    @property
    def changes_band(self) -> bool:
        return self.old.outcome != self.new.outcome


class Preview(NamedTuple):
    teachers: list[Move]  # Everyone but the viewer.
    omits_viewer: bool
    boxes: Counter[
        str
    ]  # How many would be `withheld`, `restored` or `retrimmed`. The last two are not tried.

    def moves(self) -> list[Move]:
        """Changes of band first, then the largest changes of total."""
        moved = (move for move in self.teachers if move.old != move.new)
        return sorted(
            moved, key=lambda move: (not move.changes_band, -abs(move.gain or Decimal(0)), move.teacher.code)
        )


@dataclass
class _Basis:
    """A term's evidence, kept between one keystroke and the next."""

    teachers: list[TeacherTerm]
    marks: MarkBook
    facts: Facts
    saved_places: dict[int, list[Place]] = field(default_factory=dict)  # By who is omitted.


def terms() -> QuerySet[Term]:
    """Those with something to score, the ones with sealed ballots first, and then the newest first."""
    boxes.seal_overdue()
    own = {"subject__part__round__term": OuterRef("pk"), "subject__part__round__kind": Round.Kind.SUMMATIVE}
    rated = Term.objects.annotate(is_sealed=Exists(Box.objects.filter(**own, is_sealed=True, count__gt=0)))
    rated = rated.filter(is_sealed=True) | rated.filter(Exists(Rating.objects.filter(**own)))
    return rated.order_by("-is_sealed", "-starts_on", "-pk")


def preview(term: Term, proposed: Rules, viewer: Person) -> Preview:
    """The viewer is taken out before ranks and quotas, whose gaps would tell them their own result."""
    saved = rule_sets.current()
    basis = _basis(term, saved, released.revision(term))
    teachers = [teacher for teacher in basis.teachers if teacher.id != viewer.pk]
    omits_viewer = len(teachers) < len(basis.teachers)
    key = viewer.pk if omits_viewer else 0
    old_rules, new_rules = basis.facts.named(saved.rules), basis.facts.named(proposed)
    if key not in basis.saved_places:
        basis.saved_places[key] = _places(teachers, basis.marks, old_rules)
    old = new = basis.saved_places[key]
    if proposed != saved.rules:
        new = _places(teachers, basis.marks, new_rules)
        audit.record(
            viewer,
            audit.Action.PREVIEW_RULES,
            term,
            lambda: "; ".join(map(str, parameters.differences(saved.rules, proposed))),
        )
    return Preview(
        list(map(Move, teachers, old, new)), omits_viewer, _box_changes(teachers, old_rules, new_rules)
    )


@lru_cache(maxsize=1)
def _basis(term: Term, saved: RuleSet, _revision: int) -> _Basis:
    facts = Facts(term)
    teachers = evidence.gather(facts, facts.named(saved.rules)).teachers
    for teacher in teachers:
        for taught in teacher.classes:
            taught.batches.clear()  # Only sums stay in memory, never ballots.
    return _Basis(teachers, MarkBook(facts), facts)


def _places(teachers: list[TeacherTerm], marks: MarkBook, rules: Rules) -> list[Place]:
    return [
        Place(
            scored.score.total,
            scored.standing.band,
            scored.standing.rank,
            scored.standing.department_rank,
            bool(scored.standing.quota and scored.standing.quota.outcome == UNDECIDED),
        )
        for scored in score_teachers(teachers, marks.counts(rules), rules)
    ]


def _box_changes(teachers: list[TeacherTerm], saved: Rules, proposed: Rules) -> Counter[str]:
    """From turnout alone, which is no secret."""
    counts: Counter[str] = Counter()
    for teacher in teachers:
        old, new = (
            rules.resolved(teacher.department_name, teacher.course_type).boxes for rules in (saved, proposed)
        )
        if old == new:
            continue
        for taught in teacher.classes:
            for one in taught.counted:
                if one.turnout and one.turnout.why_withheld(new):
                    counts["withheld"] += not one.turnout.why_withheld(old)
                elif one.turnout:
                    counts["retrimmed"] += one.turnout.trimmed(new) != one.turnout.trimmed(old)
            counts["restored"] += sum(
                box.why in (UNDER_FLOOR, LOW_RESPONSE) and not box.turnout.why_withheld(new)
                for box in taught.left_out
            )
    return counts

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
from evaluation.ballots import boxes
from evaluation.models import Box, Rating, Round
from scoring.calculation import evidence, freshness
from scoring.calculation.evidence import Case
from scoring.calculation.facts import Facts
from scoring.calculation.teacher_scores import judge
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
    case: Case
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
            moved, key=lambda move: (not move.changes_band, -abs(move.gain or Decimal(0)), move.case.code)
        )


@dataclass
class _Basis:
    """A term's evidence, kept between one keystroke and the next."""

    cases: list[Case]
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
    basis = _basis(term, saved, freshness.stamp(term))
    cases = [case for case in basis.cases if case.teacher != viewer.pk]
    omits_viewer = len(cases) < len(basis.cases)
    key = viewer.pk if omits_viewer else 0
    old_rules, new_rules = basis.facts.named(saved.rules), basis.facts.named(proposed)
    if key not in basis.saved_places:
        basis.saved_places[key] = _places(cases, basis.marks, old_rules)
    old = new = basis.saved_places[key]
    if proposed != saved.rules:
        new = _places(cases, basis.marks, new_rules)
        tried = "; ".join(map(str, parameters.differences(saved.rules, proposed)))
        audit.record(viewer, audit.Action.PREVIEW_RULES, term, tried)
    return Preview(list(map(Move, cases, old, new)), omits_viewer, _box_changes(cases, old_rules, new_rules))


@lru_cache(maxsize=1)
def _basis(term: Term, saved: RuleSet, _stamp: str) -> _Basis:
    facts = Facts(term)
    cases = evidence.gather(facts, facts.named(saved.rules)).cases
    for case in cases:
        for taught in case.classes:
            taught.batches.clear()  # Only sums stay in memory, never ballots.
    return _Basis(cases, MarkBook(facts), facts)


def _places(cases: list[Case], marks: MarkBook, rules: Rules) -> list[Place]:
    return [
        Place(
            verdict.score.total,
            verdict.standing.band,
            verdict.standing.rank,
            verdict.standing.department_rank,
            bool(verdict.standing.quota and verdict.standing.quota.outcome == UNDECIDED),
        )
        for verdict in judge(cases, marks.counts(rules), rules)
    ]


def _box_changes(cases: list[Case], saved: Rules, proposed: Rules) -> Counter[str]:
    """From turnout alone, which is no secret."""
    counts: Counter[str] = Counter()
    for case in cases:
        old, new = (
            rules.resolved(case.department_name, case.course_type).boxes for rules in (saved, proposed)
        )
        if old == new:
            continue
        for taught in case.classes:
            for source in taught.sources:
                if source.turnout and source.turnout.why_withheld(new):
                    counts["withheld"] += not source.turnout.why_withheld(old)
                elif source.turnout:
                    counts["retrimmed"] += source.turnout.trimmed(new) != source.turnout.trimmed(old)
            counts["restored"] += sum(
                box.why in (UNDER_FLOOR, LOW_RESPONSE) and not box.turnout.why_withheld(new)
                for box in taught.left_out
            )
    return counts

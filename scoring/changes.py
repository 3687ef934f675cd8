"""Whose results differ between two versions of a term."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.db.models import F

from scoring.formulas.rules import WEIGHTED_PARTIES
from scoring.models import ResultSet

SCORES = (*WEIGHTED_PARTIES, "evaluation", "pass_rate", "excellent_rate", "adjustment", "total", "band")
RANKS = ("rank", "department_rank")
DETAILS = ("classes", "decisions")
NAMES = ("teacher", "teacher_code", "teacher_name", "department", "department_name")


class Change(NamedTuple):
    """A teacher's row in each version; empty in the one that lacks them."""

    old: dict[str, Any]
    new: dict[str, Any]

    @property
    def who(self) -> dict[str, Any]:
        return self.new or self.old

    @property
    def is_rank_only(self) -> bool:
        return not self.differs_in(*SCORES, *DETAILS)

    def differs_in(self, *keys: str) -> bool:
        return any(self.old.get(key) != self.new.get(key) for key in keys)


def predecessor(result_set: ResultSet) -> ResultSet | None:
    """The publication that `result_set` corrects, or would."""
    earlier = ResultSet.objects.filter(term=result_set.term_id).exclude(number=None).order_by("number")
    return (earlier.filter(number__lt=result_set.number) if result_set.number else earlier).last()


def between(old: ResultSet, new: ResultSet) -> list[Change]:
    """Advice, such as a steadied score, moves a little with everyone else's ratings and is no change."""
    before, after = _rows(old), _rows(new)
    pairs = (Change(before.get(teacher, {}), after.get(teacher, {})) for teacher in sorted({*before, *after}))
    return [change for change in pairs if change.differs_in(*SCORES, *RANKS, *DETAILS)]


def _rows(result_set: ResultSet) -> dict[int, dict[str, Any]]:
    classes: defaultdict[int, dict[int, Any]] = defaultdict(dict)
    scored = result_set.classes.exclude(score=None)
    for teacher, assignment, score in scored.values_list("teacher", "assignment", "score"):
        classes[teacher][assignment] = score
    rows = result_set.teachers.values(
        *NAMES, *SCORES, *RANKS, "quota_outcome", decided=F("working__decisions")
    )
    return {
        row["teacher"]: {
            **row,
            "classes": classes[row["teacher"]],
            # Without the author, whose change of name is no news.
            "decisions": [{**decision, "author": ""} for decision in row["decided"]],
        }
        for row in rows
    }

"""Response rates and counts of forms in. Nothing here reads an answer."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from django.db.models import Count, F, IntegerField, QuerySet
from django.db.models.functions import Coalesce

from accounts.access import Scope
from common.queries import count_of
from evaluation.models import Part, Rating, Round, Subject
from evaluation.rounds import invitations

Of = TypeVar("Of")


def response_rate(responses: int, asked: int) -> float | None:
    """In per cent, or None if nobody was asked. Whoever responded was asked, even if they have since left."""
    return 100 * responses / max(responses, asked) if responses or asked else None


class Completion(NamedTuple, Generic[Of]):
    """How much is done of what is due: ballots of those asked for, or in a named part classes visited."""

    of: Of  # What is counted: a part, a department, a class or a day.
    done: int
    due: int
    departments: Sequence["Completion[str]"] = ()

    @property
    def percent(self) -> float:
        return response_rate(self.done, self.due) or 0


def counted(subjects: QuerySet[Subject]) -> QuerySet[Any]:
    """Add `enrolled` (the students asked) and `submitted` to each subject."""
    forms = Coalesce(F("box__count"), count_of(Rating.objects.all(), "subject"), output_field=IntegerField())
    return subjects.annotate(enrolled=invitations.number_asked(), submitted=forms)


def by_part(round_: Round, scope: Scope) -> Iterator[Completion[Part]]:
    parts = list(round_.parts.select_related("questionnaire").order_by("pk"))
    named = _current(scope, [part for part in parts if not part.is_anonymous])
    classes = dict(named.values_list("part").annotate(count=Count("*")))
    seen = named.filter(pk__in=Rating.objects.values("subject"))
    visited = dict(seen.values_list("part").annotate(count=Count("*")))
    for part in parts:
        if part.is_anonymous:
            departments = _ballots_by_department(_current(scope, [part]))
            done, due = sum(one.done for one in departments), sum(one.due for one in departments)
            yield Completion(part, done, due, departments)
        else:
            yield Completion(part, visited.get(part.pk, 0), classes.get(part.pk, 0))


def by_department(parts: Iterable[Completion[Part]]) -> list[Completion[str]]:
    """Students' ballots in all these parts, the department furthest behind first."""
    departments = merged((one.of, one.done, one.due) for part in parts for one in part.departments)
    return sorted(departments, key=lambda one: (one.percent, one.of))


def of_rounds(listed: Iterable[Round], scope: Scope) -> list[tuple[Round, list[Completion[Part]]]]:
    return [(round_, list(by_part(round_, scope))) for round_ in listed]


def _current(scope: Scope, parts: Iterable[Part]) -> QuerySet[Subject]:
    return Subject.objects.filter(scope.q("section__department"), part__in=parts, assignment__ended_at=None)


def _ballots_by_department(subjects: QuerySet[Subject]) -> list[Completion[str]]:
    asked = invitations.enrolments().filter(section__in=subjects.values("section"))
    sizes = dict(asked.values_list("section").annotate(count=Count("*")))
    rows = subjects.values_list(
        "section", "section__department__name", "box__count", invitations.number_let_off()
    )
    # Someone who rated and then left was still asked.
    return merged(
        (department, ballots, max(ballots, sizes.get(section, 0) - let_off))
        for section, department, ballots, let_off in rows
    )


def merged(rows: Iterable[tuple[str, int, int]]) -> list[Completion[str]]:
    totals: dict[str, tuple[int, int]] = {}
    for name, done, due in rows:
        so_far = totals.get(name, (0, 0))
        totals[name] = (so_far[0] + done, so_far[1] + due)
    return [Completion(name, *counts) for name, counts in totals.items()]

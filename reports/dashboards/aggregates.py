"""Figures that take all of a result set's classes to work out. A result set never changes, so they are stored."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from django.db import transaction
from django.db.models import F, OuterRef, Subquery

from common.rounding import round_half_up
from evaluation.models import Party
from evaluation.rounds.progress import response_rate
from reports import points
from reports.models import Digest
from reports.teachers import comparisons
from reports.teachers.comparisons import Reading
from scoring.models import ResultSet
from scoring.publication import results

RESPONSE = "response"  # The measure that is no indicator's: the response rate.


def sweep() -> None:
    """Spares the first reader the wait."""
    for result_set in ResultSet.objects.filter(digest=None):
        _store(result_set)


def of(result_set: ResultSet) -> Digest:
    return Digest.objects.defer("comparisons").filter(result_set=result_set).first() or _store(result_set)


def comparisons_for(term_id: int) -> dict[str, comparisons.Figures]:
    """Always those of the first publication: a correction's, less these, would be whoever was corrected."""
    found = ResultSet.objects.filter(term=term_id, number=1).values_list("pk", "digest__comparisons")
    for first, stored in found:
        return stored or _store(ResultSet.objects.get(pk=first)).comparisons
    return comparisons.of([])


def _store(result_set: ResultSet) -> Digest:
    digest = _worked_out(result_set)
    with transaction.atomic():
        results.take_turns(result_set.term)  # A draft may have been replaced meanwhile.
        if ResultSet.objects.filter(pk=result_set.pk).exists():
            Digest.objects.bulk_create([digest], ignore_conflicts=True)
    return digest


def _worked_out(result_set: ResultSet) -> Digest:
    taught: defaultdict[int, list[dict[str, Any]]] = defaultdict(list)
    home = result_set.teachers.filter(teacher=OuterRef("teacher")).values("department")
    groups = {"department": Subquery(home), "course_type": F("assignment__section__course_type")}
    rows = result_set.classes.exclude(score=None).order_by("pk")
    for row in rows.values("teacher", "ballots", "enrolled", "evidence", **groups):
        boxes = [source for source in row["evidence"] if source["party"] == Party.STUDENT]
        taught[row["teacher"]].append({**row, "evidence": points.with_asked(boxes, row["enrolled"])})
    dimensions = points.dimensions(source for classes in taught.values() for source in _evidence(classes))
    by_teacher = {}
    for teacher, classes in taught.items():
        own = points.by_dimension(points.added_up(_evidence(classes)))
        by_teacher[str(teacher)] = [
            float(round_half_up(own[name], 4)) if name in own else None for name, _english in dimensions
        ]
    readings = _readings(taught) if result_set.number == 1 else ()
    return Digest(
        result_set=result_set, dimensions=dimensions, points=by_teacher, comparisons=comparisons.of(readings)
    )


def _readings(taught: dict[int, list[dict[str, Any]]]) -> Iterator[Reading]:
    cells = defaultdict(list)
    for row in chain.from_iterable(taught.values()):
        cells[row["department"], row["course_type"], row["teacher"]].append(row)
    for whose, classes in cells.items():
        for measure, values in _measured(classes):
            yield Reading(measure, *whose, values)


def _measured(classes: list[dict[str, Any]]) -> Iterator[tuple[str, list[float]]]:
    """An indicator's values are its mean, its response rate and the percentage of answers at each level."""
    ballots, enrolled = (sum(row[count] for row in classes) for count in ("ballots", "enrolled"))
    yield RESPONSE, [response_rate(ballots, enrolled) or 0]
    by_name = defaultdict(list)
    for box in _evidence(classes):
        by_name[points.questionnaire(box["questionnaire"]).name].append(box)
    for form, boxes in by_name.items():
        means = points.by_indicator(points.added_up(boxes))
        for measure, spread in points.spreads(boxes).items():
            shares = (100 * count / sum(spread.counts) for count in spread.counts)
            yield points.compared_as(form, measure), [float(means[measure]), spread.response, *shares]


def _evidence(classes: list[dict[str, Any]]) -> list[points.Evidence]:
    return [source for row in classes for source in row["evidence"]]

"""Blended courses' results: each party's ratings, and the learning platform's figures beside them."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from django.db.models import Avg, OuterRef, Q, QuerySet, Subquery

from accounts.models import Person
from campus import measures
from campus.measure_models import Measure
from campus.models import Term
from evaluation import blended
from evaluation.models import Subject
from scoring import visibility
from scoring.models import ClassResult, ResultSet


class PlatformRow(NamedTuple):
    label: str
    values: list[Decimal | None]  # By class.
    average: Decimal  # Of the term's sections that have this measure.


def classes(person: Person, result_set: ResultSet) -> QuerySet[ClassResult]:
    """The visible classes that were rated on the blended questionnaire, or that have platform figures."""
    term = result_set.term
    rated = Subject.objects.filter(part__round__term=term, part__questionnaire__name=blended.NAME)
    return visibility.classes(person, result_set).filter(
        Q(assignment__in=rated.values("assignment"))
        | Q(assignment__section__in=measures.of_term(term).values("section"))
    )


def measure(name: str) -> Subquery:
    """For annotating classes."""
    return Subquery(
        Measure.objects.filter(section=OuterRef("assignment__section"), name=name).values("value")
    )


def party_score(result: ClassResult, party: str) -> Fraction | None:
    """The mean of the party's forms on the class, from the working that the result stores."""
    sources = [source for source in result.evidence if source["party"] == party]
    count = sum(source["count"] for source in sources)
    return (
        sum((Fraction(source["sum"].strip("()")) for source in sources), Fraction()) / count
        if count
        else None
    )


def platform_context(term: Term, results: Iterable[ClassResult]) -> dict[str, Any]:
    """For `monitoring/platform_panel.html`, given classes that the viewer may see."""
    by_assignment = {result.assignment_id: result for result in results}
    figures: dict[int, dict[str, Decimal]] = {}
    rows = Measure.objects.filter(section__assignments__in=list(by_assignment))
    for assignment, name, value in rows.values_list("section__assignments", "name", "value"):
        figures.setdefault(assignment, {})[name] = value
    if not figures:
        return {}
    shown = [assignment for assignment in by_assignment if assignment in figures]
    averages = dict(measures.of_term(term).values_list("name").annotate(Avg("value")))
    return {
        "platform_classes": [by_assignment[assignment] for assignment in shown],
        "platform_rows": [
            PlatformRow(measures.label(name), [figures[one].get(name) for one in shown], averages[name])
            for name in measures.in_order(set().union(*figures.values()))
        ],
    }

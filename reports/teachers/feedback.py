"""What raters said of a teacher: by dimension, indicator by indicator, and in words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from common.web import charts
from evaluation.comments import moderation
from evaluation.models import Party, Questionnaire, Rating, Round
from evaluation.questionnaires import levels
from evaluation.questionnaires.questions import Question
from reports import points
from reports.points import Evidence

HIGHLIGHTS = 2


class Comparison(NamedTuple):
    """A group's figures, by measure."""

    label: str
    figures: Mapping[str, Sequence[str]]


class Compared(NamedTuple):
    """A group's figures on one indicator."""

    mean: str
    response: str
    spread_bar: charts.SpreadBar


class IndicatorRow(NamedTuple):
    question: Question
    means: list[Decimal | None]  # By party.
    compared: list[Compared | None]  # By group.
    spread: points.Spread | None

    @property
    def spread_bar(self) -> charts.SpreadBar | None:
        return self.spread and charts.spread(levels.labels(self.question.top), self.spread.counts)


class IndicatorTable(NamedTuple):
    questionnaire: Questionnaire
    parties: list[Party]
    groups: list[str]
    rows: list[IndicatorRow]
    withheld: int  # How many of its boxes show no indicator's figures.

    @property
    def has_spread(self) -> bool:
        return any(row.spread for row in self.rows)


class Highlight(NamedTuple):
    question: Question
    party: Party
    mean: Decimal
    group: str
    compared: str | None

    @property
    def lead(self) -> Decimal:
        return self.mean - Decimal(self.compared or 0)


class Advice(NamedTuple):
    party: Party
    strengths: str
    advice: str


def figures(evidence: Sequence[Evidence], groups: Sequence[Comparison] = ()) -> dict[str, Any]:
    tables = indicator_tables(evidence, groups)
    strengths, weaknesses = highlights(tables)
    by_party = {
        party: points.by_dimension(points.added_up(some)) for party, some in _by_party(evidence).items()
    }
    return {
        "indicator_tables": tables,
        "strengths": strengths,
        "weaknesses": weaknesses,
        "dimension_parties": list(by_party),
        "dimension_rows": [
            (dimension, [means.get(dimension.name) for means in by_party.values()])
            for dimension in points.dimensions(evidence)
        ],
    }


def indicator_tables(evidence: Iterable[Evidence], groups: Sequence[Comparison] = ()) -> list[IndicatorTable]:
    """Other parties' wordings of the same keys, scales and dimensions share the students' table."""
    alike, first_names = defaultdict(list), dict[object, str]()
    for source in sorted(evidence, key=lambda source: source["party"] != Party.STUDENT):
        form = points.questionnaire(source["questionnaire"])
        shape = tuple((question.key, question.top, question.dimension) for question in form.questions)
        first_name = first_names.setdefault(shape, form.name)
        alike[shape, form.name if source["party"] == Party.STUDENT else first_name].append(source)
    return [_table(sources, groups) for sources in alike.values()]


def highlights(tables: Sequence[IndicatorTable]) -> tuple[list[Highlight], list[Highlight]]:
    """The strongest and the weakest indicators, in the students' eyes if they rated.

    Some indicators are easier to score on than others, so each is set against a group that has a figure for all.
    """
    if not tables:
        return [], []
    party, groups = tables[0].parties[0], tables[0].groups
    rated = [
        (
            row.question,
            mean,
            {group: one.mean for group, one in zip(table.groups, row.compared, strict=True) if one},
        )
        for table in tables
        for row in table.rows
        if table.parties[0] == party and not row.question.is_overall and (mean := row.means[0])
    ]
    group = next((one for one in groups if all(one in compared for *_, compared in rated)), "")
    ranked = [
        Highlight(question, party, mean, group, compared.get(group)) for question, mean, compared in rated
    ]
    ranked.sort(key=lambda one: -one.lead)
    pairs = list(zip(ranked, reversed(ranked), strict=True))[:HIGHLIGHTS]
    apart = [(strong, weak) for strong, weak in pairs if strong.lead > weak.lead]
    return [strong for strong, _weak in apart], [weak for _strong, weak in apart]


def observers_words(evidence: Iterable[Evidence]) -> dict[int, Advice]:
    """By the rating's id, without the observers' names."""
    ratings = Rating.with_void.filter(pk__in=[source["id"] for source in evidence if not source["is_box"]])
    rows = ratings.exclude(strengths="", comment="").values_list(
        "pk", "subject__part__party", "strengths", "comment"
    )
    return {pk: Advice(Party(party), *words) for pk, party, *words in rows}


def advice_in(evidence: Iterable[Evidence], words: Mapping[int, Advice]) -> list[Advice]:
    """In an order that tells nothing of who came when."""
    found = {words[one["id"]] for one in evidence if not one["is_box"] and one["id"] in words}
    return sorted(found)


def student_comments(
    revisions: Mapping[int, int], held: list[Round], search: str = ""
) -> list[tuple[str, list[str]]]:
    """By class, from these revisions of these boxes. Co-teachers have boxes of their own, so each sees only theirs."""
    by_class = defaultdict(list)
    section = "box__subject__section__"
    rows = moderation.for_teacher(revisions, held).order_by("box", "pk")
    for box, revision, course, code, text in rows.values_list(
        "box", "revision", f"{section}course__name", f"{section}code", "text"
    ):
        if revision == revisions[box] and search.casefold() in text.casefold():
            by_class[f"{course} · {code}"].append(text)
    return list(by_class.items())


def comments_in(evidence: Sequence[Evidence], search: str = "") -> dict[str, Any]:
    revisions = {source["id"]: source["revision"] for source in evidence if source["is_box"]}
    held = moderation.holding(revisions)
    return {
        "search": search.strip(),
        "student_comments": student_comments(revisions, held, search.strip()),
        "comments_due_at": max((round_.comments_due_at for round_ in held), default=None),
    }


def context(evidence: Sequence[Evidence], search: str = "") -> dict[str, Any]:
    """For `reports/teachers/feedback_panels.html`, where there is nobody to compare with."""
    advice = advice_in(evidence, observers_words(evidence))
    return {**figures(evidence), **comments_in(evidence, search), "advice": advice}


def _by_party(evidence: Iterable[Evidence]) -> dict[Party, list[Evidence]]:
    found = defaultdict(list)
    for source in evidence:
        found[source["party"]].append(source)
    return {party: found[party] for party in Party if party in found}


def _table(sources: list[Evidence], groups: Sequence[Comparison]) -> IndicatorTable:
    questionnaire = points.questionnaire(sources[0]["questionnaire"])
    means = {party: points.by_indicator(points.added_up(some)) for party, some in _by_party(sources).items()}
    measures = list(map(points.measure, questionnaire.questions))
    shared = [points.compared_as(questionnaire.name, measure) for measure in measures]
    groups = [one for one in groups if Party.STUDENT in means and one.figures.keys() & shared]
    spreads = points.spreads(sources)
    rows = [
        IndicatorRow(
            question,
            [by_measure.get(measure) for by_measure in means.values()],
            [_compared(question, group, name) for group in groups],
            spreads.get(measure),
        )
        for question, measure, name in zip(questionnaire.questions, measures, shared, strict=True)
    ]
    withheld = sum(not any(one["question_counts"][: len(questionnaire.indicators)]) for one in sources)
    return IndicatorTable(questionnaire, list(means), [group.label for group in groups], rows, withheld)


def _compared(question: Question, group: Comparison, name: str) -> Compared | None:
    if not (values := group.figures.get(name)):
        return None
    return _drawn(question.top, group.label, *values)


@lru_cache(maxsize=4096)  # A department's teachers all have the same.
def _drawn(top: int, group: str, mean: str, response: str, *shares: str) -> Compared:
    return Compared(mean, response, charts.spread(levels.labels(top), list(map(float, shares)), "%", group))

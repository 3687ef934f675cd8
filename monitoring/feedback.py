"""What raters said of a teacher, indicator by indicator and in words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple
from uuid import UUID

from evaluation import comments, questionnaires
from evaluation.models import Party, Questionnaire, Rating, Round
from evaluation.questions import Question

# A released box or a named rating, as `scoring.working.of_batch` describes it.
Evidence = Mapping[str, Any]


class IndicatorTable(NamedTuple):
    questionnaire: Questionnaire
    parties: list[Party]
    rows: list[tuple[Question, list[Fraction | None]]]  # Mean points, by party.


def indicator_tables(evidence: Iterable[Evidence]) -> list[IndicatorTable]:
    """Questionnaires with the same keys and scales, such as two versions or two wordings, share a table."""
    groups: defaultdict[Any, list[tuple[Questionnaire, Evidence]]] = defaultdict(list)
    for source in evidence:
        questionnaire = questionnaires.by_id(UUID(source["questionnaire"]))
        groups[tuple((q.key, q.top) for q in questionnaire.questions)].append((questionnaire, source))
    tables = []
    for members in groups.values():
        questionnaire = members[0][0]
        by_party = {party: [source for _, source in members if source["party"] == party] for party in Party}
        by_party = {party: sources for party, sources in by_party.items() if sources}
        rows = [
            (question, [_mean_points(sources, position, question.top) for sources in by_party.values()])
            for position, question in enumerate(questionnaire.questions)
        ]
        tables.append(IndicatorTable(questionnaire, list(by_party), rows))
    return tables


def student_comments(revisions: Mapping[int, int], held: list[Round]) -> list[tuple[str, list[str]]]:
    """By class, from these revisions of these boxes. Co-teachers have boxes of their own, so each sees only theirs."""
    by_class = defaultdict(list)
    columns = (
        "box",
        "revision",
        "box__subject__section__course__name",
        "box__subject__section__code",
        "text",
    )
    for box, revision, course, section, text in (
        comments.for_teacher(revisions, held).order_by("box", "pk").values_list(*columns)
    ):
        if revision == revisions[box]:
            by_class[f"{course} · {section}"].append(text)
    return list(by_class.items())


def observer_comments(evidence: Sequence[Evidence]) -> list[tuple[Party, str]]:
    """Without the observers' names."""
    ratings = Rating.with_void.filter(pk__in=[source["id"] for source in evidence if not source["is_box"]])
    rows = ratings.order_by("strengths", "comment").values_list(
        "subject__part__party", "strengths", "comment"
    )
    return [(Party(party), "\n".join(filter(None, words))) for party, *words in rows if any(words)]


def context(evidence: Sequence[Evidence]) -> dict[str, Any]:
    """For `monitoring/feedback_panels.html`."""
    revisions = {source["id"]: source["revision"] for source in evidence if source["is_box"]}
    held = comments.holding(revisions)
    return {
        "indicator_tables": indicator_tables(evidence),
        "student_comments": student_comments(revisions, held),
        "comments_due_at": max((round_.comments_due_at for round_ in held), default=None),
        "observer_comments": observer_comments(evidence),
    }


def _mean_points(sources: list[Evidence], position: int, top: int) -> Fraction | None:
    count = sum(source["question_counts"][position] for source in sources)
    return (
        Fraction(100 * sum(source["question_sums"][position] for source in sources), count * top)
        if count
        else None
    )

"""Mean points out of 100 and the spread of answers, from the sums and counts that results store."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from operator import add
from typing import Any, NamedTuple
from uuid import UUID

from evaluation.models import Questionnaire
from evaluation.questionnaires import versions
from evaluation.questionnaires.questions import Question, in_language
from evaluation.rounds.progress import response_rate

# A released box or a named rating, as `scoring.calculation.breakdown.of_batch` describes it.
Evidence = Mapping[str, Any]


class Dimension(NamedTuple):
    name: str
    name_en: str

    def __str__(self) -> str:
        return in_language(self.name, self.name_en)


class Answered(NamedTuple):
    """A question's answers on some forms, added up."""

    question: Question
    total: int
    number: int


class Spread(NamedTuple):
    """A question's anonymous answers at each level, the lowest first, and how many students were asked it."""

    counts: list[int]
    asked: int  # 0 where the evidence does not say.

    @property
    def response(self) -> float:
        return response_rate(sum(self.counts), self.asked) or 0


@lru_cache(maxsize=256)
def questionnaire(stored_id: str) -> Questionnaire:
    return versions.by_id(UUID(stored_id))


def added_up(evidence: Iterable[Evidence]) -> list[Answered]:
    """Without the questions that nobody answered, or too few."""
    by_form = defaultdict(list)
    for source in evidence:
        by_form[source["questionnaire"]].append(source)
    return [
        Answered(question, total, number)
        for form, sources in by_form.items()
        for question, total, number in zip(
            questionnaire(form).questions,
            map(sum, zip(*(source["question_sums"] for source in sources), strict=True)),
            map(sum, zip(*(source["question_counts"] for source in sources), strict=True)),
            strict=True,
        )
        if number
    ]


def measure(question: Question) -> str:
    """The same across versions and wordings of a questionnaire."""
    return f"{question.key}/{question.top}"


def compared_as(form_name: str, measured: str) -> str:
    """A `measure` among other teachers' classes. Unrelated questionnaires share keys such as q1."""
    return f"{form_name}/{measured}"


def by_indicator(answers: Iterable[Answered]) -> dict[str, Decimal]:
    """By `measure`."""
    return _means((measure(question), 1, question.top, total, number) for question, total, number in answers)


def by_dimension(answers: Iterable[Answered]) -> dict[str, Decimal]:
    """By the dimension's name. Each answer weighs as its indicator does."""
    return _means(
        (question.dimension, question.weight, question.top, total, number)
        for question, total, number in answers
        if question.dimension and question.weight
    )


def party_score(evidence: Iterable[Evidence], party: str) -> Fraction | None:
    """The mean of the party's forms, from a result's evidence."""
    sources = [source for source in evidence if source["party"] == party]
    count = sum(source["count"] for source in sources)
    total = sum((Fraction(source["sum"].strip("()")) for source in sources), Fraction())
    return total / count if count else None


def with_asked(evidence: Sequence[Evidence], enrolled: int) -> list[Evidence]:
    """A class's evidence, for `spreads`. Its `enrolled` counts the students once for each of its boxes."""
    boxes = sum(source["is_box"] for source in evidence)
    return [{**source, "asked": enrolled // boxes} if source["is_box"] else source for source in evidence]


def spreads(evidence: Iterable[Evidence]) -> dict[str, Spread]:
    """By `measure`."""
    found: dict[str, Spread] = {}
    for box in filter(lambda source: source.get("question_levels"), evidence):
        questions = questionnaire(box["questionnaire"]).questions
        for name, counts in zip(map(measure, questions), box["question_levels"], strict=True):
            if counts:
                so_far, asked = found.get(name) or ([0] * len(counts), 0)
                found[name] = Spread(list(map(add, so_far, counts)), asked + box.get("asked", 0))
    return found


def dimensions(evidence: Iterable[Evidence]) -> list[Dimension]:
    """In the order of the questionnaires, the most answered first."""
    found: dict[str, str] = {}
    answers: Counter[str] = Counter()
    for source in evidence:
        answers[source["questionnaire"]] += max(source["question_counts"])
    for form, _count in answers.most_common():
        for question in questionnaire(form).indicators:
            found[question.dimension] = found.get(question.dimension) or question.dimension_en
    return [Dimension(*names) for names in found.items() if names[0]]


def _means(rows: Iterable[tuple[str, Decimal | int, int, int, int]]) -> dict[str, Decimal]:
    sums: dict[str, tuple[Any, Any]] = {}
    for name, weight, top, total, number in rows:
        points, weights = sums.get(name, (0, 0))
        sums[name] = (points + Decimal(100 * total * weight) / top, weights + weight * number)
    return {name: points / weights for name, (points, weights) in sums.items()}

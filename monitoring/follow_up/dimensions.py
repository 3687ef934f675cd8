"""Students' score of a teacher in each dimension, from a result's stored evidence."""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from evaluation import questionnaires
from monitoring.feedback import Evidence

Dimension = tuple[str, str]  # Its name, and that in English.


def scores(evidence: Iterable[Evidence]) -> dict[Dimension, float]:
    """Each is the mean of its indicators' answers, by the indicators' weights."""
    points: defaultdict[Dimension, float] = defaultdict(float)
    weights: defaultdict[Dimension, float] = defaultdict(float)
    for box in (source for source in evidence if source["is_box"]):
        indicators = questionnaires.by_id(UUID(box["questionnaire"])).indicators
        for question, total, count in zip(
            indicators, box["question_sums"], box["question_counts"], strict=False
        ):
            if count and question.dimension and question.weight:
                dimension = (question.dimension, question.dimension_en)
                points[dimension] += float(question.weight) * 100 * total / question.top
                weights[dimension] += float(question.weight) * count
    return {dimension: points[dimension] / weight for dimension, weight in weights.items()}

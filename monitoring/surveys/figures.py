"""A survey's arithmetic.

All that is shown of a box follows from its questions' means as `means_of` gives them. So no index, level or
prediction says more than those means do.
"""

from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction

from django.utils.translation import pgettext_lazy

from common.rounding import round_half_up
from evaluation.questions import Question
from evaluation.released import Batch
from evaluation.surveys.kinds import Kind

Means = Mapping[str, Decimal | None]  # By key, each on its question's own scale.

LEVELS = {
    1: pgettext_lazy("level", "Very low"),
    2: pgettext_lazy("level", "Low"),
    3: pgettext_lazy("level", "Middling"),
    4: pgettext_lazy("level", "Good"),
    5: pgettext_lazy("level", "Very good"),
}
HIGHEST_LEVEL_IN_NEED = 2
PRIVATE_STEPS = 10  # To the top of the scale: half a point on a scale of 5.


def means_of(kind: Kind, batch: Batch) -> Means:
    """A private question's mean is coarse. The same students answer it in several classes and rounds, so two
    exact means, one with a student and one without, would give that student's answer away."""
    named, means = kind.named_keys(batch.questionnaire), dict[str, Decimal | None]()
    for question, total, count in zip(batch.questionnaire.questions, *batch.question_sums(), strict=True):
        if not count:
            means[question.key] = None
        elif kind.named_prefix and question.key not in named:
            steps = round_half_up(Fraction(PRIVATE_STEPS * total, question.top * count), 0)
            means[question.key] = steps * question.top / PRIVATE_STEPS
        else:
            means[question.key] = round_half_up(Fraction(total, count))
    return means


def score_of(kind: Kind, indicators: Sequence[Question], means: Means) -> Decimal | None:
    """The weighted mean of the indicators that have a mean."""
    weighed = [(q.weight or 0, mean / q.top) for q in indicators if (mean := means[q.key]) is not None]
    if not weighed:
        return None
    points = sum(weight * share for weight, share in weighed) / Decimal(
        sum(weight for weight, _share in weighed)
    )
    return round_half_up(round(top_score(kind) * points, 12))


def top_score(kind: Kind) -> int:
    return len(LEVELS) if kind.has_levels else 100


def level_of(index: Decimal) -> int:
    return max(1, int(round_half_up(index, 0)))


def index_if_in_need(named: Collection[tuple[Question, int]]) -> Decimal | None:
    """A student's mean on the named questions, from 1 to 5, if they answered half of them and it is low."""
    given = [Fraction(len(LEVELS) * answer, question.top) for question, answer in named if answer]
    if not given or 2 * len(given) < len(named):
        return None
    index = round_half_up(sum(given) / Fraction(len(given)))
    return index if level_of(index) <= HIGHEST_LEVEL_IN_NEED else None

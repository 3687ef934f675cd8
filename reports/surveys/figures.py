"""A survey's arithmetic.

All that is shown of a box follows from its questions' means as `privacy.means_of` gives them. So no index, level or
prediction says more than those means do.
"""

from collections.abc import Sequence
from decimal import Decimal

from django.utils.translation import pgettext_lazy

from common.rounding import round_half_up
from evaluation.questionnaires.questions import Question
from evaluation.surveys.kinds import Kind
from evaluation.surveys.privacy import TOP_INDEX, Means

LEVELS = {
    1: pgettext_lazy("level", "Very low"),
    2: pgettext_lazy("level", "Low"),
    3: pgettext_lazy("level", "Middling"),
    4: pgettext_lazy("level", "Good"),
    5: pgettext_lazy("level", "Very good"),
}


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
    return TOP_INDEX if kind.has_levels else 100


def level_of(index: Decimal) -> int:
    return max(1, int(round_half_up(index, 0)))

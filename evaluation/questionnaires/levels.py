"""How a box's answers spread over a scale. A scale longer than ten is cut into tenths."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from evaluation.ballots.released import AnswerSet
from evaluation.questionnaires.questions import MAX_TOP

MOST_LEVELS = 10


@lru_cache(maxsize=MAX_TOP)
def labels(top: int) -> list[str]:
    """The levels' labels, from the lowest to the highest."""
    levels = min(top, MOST_LEVELS)
    ends = [(top * level // levels + 1, top * (level + 1) // levels) for level in range(levels)]
    return [str(low) if low == high else f"{low}–{high}" for low, high in ends]


def counted(answer_set: AnswerSet) -> list[list[int]]:
    """Per question, how many answers stand at each level. Empty where its figures are withheld."""
    tops = tuple(question.top for question in answer_set.questionnaire.questions)
    slots = _slots(tops)[np.arange(len(tops)), answer_set.answers]
    counts = np.bincount(slots.ravel(), minlength=len(tops) * (MOST_LEVELS + 1)).reshape(len(tops), -1)
    rows = zip(counts.tolist(), tops, answer_set.counts.tolist(), strict=True)
    return [row[1 : top + 1] if shown else [] for row, top, shown in rows]


@lru_cache(maxsize=256)
def _slots(tops: tuple[int, ...]) -> NDArray[np.int64]:
    """(questions, answers): a number for each question's each level, with level 0 for "not applicable"."""
    top = np.array(tops)[:, None]
    levels = -(-np.arange(MAX_TOP + 1) * np.minimum(top, MOST_LEVELS) // top)
    return levels + (MOST_LEVELS + 1) * np.arange(len(tops))[:, None]

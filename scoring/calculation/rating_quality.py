"""Each questionnaire's reliability, same-answer forms and agreement between parties, as results store them."""

from collections import defaultdict
from itertools import combinations
from typing import Any
from uuid import UUID

import numpy as np

from common.rounding import round_half_up
from evaluation.ballots.released import Batch
from evaluation.models import Party
from scoring.calculation.evidence import Evidence, by_party
from scoring.formulas import reliability


def of_term(evidence: Evidence) -> list[dict[str, Any]]:
    batches: defaultdict[UUID, defaultdict[str, list[Batch]]] = defaultdict(lambda: defaultdict(list))
    for batch in evidence.whole_batches:
        batches[batch.questionnaire.id][batch.party].append(batch)
    scores = _class_scores(evidence)
    return [
        {
            "questionnaire": str(questionnaire),
            "parties": [_of_party(party, own[party]) for party in Party.values if party in own],
            "agreement": [
                _agreement(first, second, own, scores)
                for first, second in combinations(Party.values, 2)
                if (first in own or second in own) and first in scores and second in scores
            ],
        }
        for questionnaire, own in batches.items()
    ]


def _of_party(party: str, batches: list[Batch]) -> dict[str, Any]:
    tops = [indicator.top for indicator in batches[0].questionnaire.indicators]
    answers = np.concatenate([batch.answers for batch in batches])[:, : len(tops)]
    return {
        "party": party,
        "forms": len(answers),
        "alpha": _rounded(reliability.cronbach_alpha(answers, tops), 2),
        "same_answer": _rounded(reliability.same_answer_share(answers), 1),
    }


def _agreement(
    first: str, second: str, own: dict[str, list[Batch]], scores: dict[str, dict[int, float]]
) -> dict[str, Any]:
    """Over the classes that both rated, at least one of them on this questionnaire."""
    classes = {batch.assignment_id for party in (first, second) for batch in own.get(party, ())}
    shared = sorted(classes & scores[first].keys() & scores[second].keys())
    correlation, lead = reliability.agreement([(scores[first][one], scores[second][one]) for one in shared])
    return {
        "parties": [first, second],
        "classes": len(shared),
        "correlation": _rounded(correlation, 2),
        "lead": _rounded(lead, 1),
    }


def _class_scores(evidence: Evidence) -> dict[str, dict[int, float]]:
    """By party, then by teaching assignment."""
    scores: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for teacher in evidence.teachers:
        for taught in teacher.classes:
            for party, tally in by_party(taught.counted).items():
                scores[party][taught.id] = float(tally.total) / tally.count
    return dict(scores)


def _rounded(value: float | None, places: int) -> str | None:
    return None if value is None else str(round_half_up(value, places))

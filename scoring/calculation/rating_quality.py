"""Each questionnaire's reliability, same-answer forms and agreement between parties, as results store them."""

from collections import defaultdict
from decimal import Decimal
from itertools import combinations
from uuid import UUID

import numpy as np

from common.rounding import round_half_up
from evaluation.ballots.released import Batch
from evaluation.models import Party
from scoring.calculation.evidence import Evidence, by_party
from scoring.formulas import reliability
from scoring.structures import Agreement, PartyQuality, QuestionnaireQuality


def of_term(evidence: Evidence) -> list[QuestionnaireQuality]:
    batches: defaultdict[UUID, defaultdict[str, list[Batch]]] = defaultdict(lambda: defaultdict(list))
    for batch in evidence.whole_batches:
        batches[batch.questionnaire.id][batch.party].append(batch)
    scores = _class_scores(evidence)
    return [
        QuestionnaireQuality(
            questionnaire,
            [_of_party(party, own[party]) for party in Party.values if party in own],
            [
                _agreement(first, second, own, scores)
                for first, second in combinations(Party.values, 2)
                if (first in own or second in own) and first in scores and second in scores
            ],
        )
        for questionnaire, own in batches.items()
    ]


def _of_party(party: str, batches: list[Batch]) -> PartyQuality:
    tops = [indicator.top for indicator in batches[0].questionnaire.indicators]
    answers = np.concatenate([batch.answers for batch in batches])[:, : len(tops)]
    alpha, same_answer = reliability.cronbach_alpha(answers, tops), reliability.same_answer_share(answers)
    return PartyQuality(party, len(answers), _rounded(alpha, 2), _rounded(same_answer, 1))


def _agreement(
    first: str, second: str, own: dict[str, list[Batch]], scores: dict[str, dict[int, float]]
) -> Agreement:
    """Over the classes that both rated, at least one of them on this questionnaire."""
    classes = {batch.assignment_id for party in (first, second) for batch in own.get(party, ())}
    shared = sorted(classes & scores[first].keys() & scores[second].keys())
    correlation, lead = reliability.agreement([(scores[first][one], scores[second][one]) for one in shared])
    return Agreement((first, second), len(shared), _rounded(correlation, 2), _rounded(lead, 1))


def _class_scores(evidence: Evidence) -> dict[str, dict[int, float]]:
    """Each class's score by party, then by teaching assignment."""
    scores: defaultdict[str, dict[int, float]] = defaultdict(dict)
    for teacher in evidence.teachers:
        for taught in teacher.classes:
            for party, tally in by_party(taught.counted).items():
                scores[party][taught.id] = float(tally.total) / tally.count
    return dict(scores)


def _rounded(value: float | None, places: int) -> Decimal | None:
    return None if value is None else round_half_up(value, places)

"""Gathering what a term's scores rest on: counted ratings and marks."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any
from uuid import UUID

from django.db.models import Sum

from campus.models import Mark, Term
from evaluation import questionnaires, released
from evaluation.models import Box, Party
from scoring.formulas.ballots import BallotScorer, Tally, pooled
from scoring.formulas.rules import Rules
from scoring.formulas.students import student_score
from scoring.formulas.teachers import MarkCounts


@dataclass(frozen=True)
class Source:
    """A released box or a named rating, with its ballots' scores added up."""

    batch: released.Batch
    tally: Tally


@dataclass
class SectionMarks:
    rows: list[tuple[str, str | None, str]] = field(default_factory=list)  # Student's id, total, status.
    counts: MarkCounts = MarkCounts()  # noqa: RUF009


def sources_by_assignment(term: Term) -> dict[int, list[Source]]:
    parts = released.counting_parts(term)
    self_assessments = released.summative_parts(term).filter(
        party=Party.SELF
    )  # Shown beside the others, with no weight.
    sources = defaultdict(list)
    for batch in (*released.box_batches(parts), *released.rating_batches(parts | self_assessments)):
        sources[batch.assignment_id].append(
            Source(batch, _scorer(batch.questionnaire.pk).tally(batch.answers))
        )
    return dict(sources)


def submitted_by_assignment(term: Term) -> dict[int, int]:
    """How many ballots came in, whether or not they count."""
    boxes = Box.objects.filter(subject__part__in=released.counting_parts(term))
    return dict(boxes.values_list("subject__assignment").annotate(Sum("count")))


def by_party(sources: list[Source]) -> dict[str, Tally]:
    tallies = defaultdict(list)
    for source in sources:
        tallies[source.batch.party].append(source.tally)
    return {party: pooled(party_tallies) for party, party_tallies in tallies.items()}


def marks_by_section(term: Term, rules: Rules) -> dict[int, SectionMarks]:
    @cache
    def scored(*cells: Any) -> tuple[str | None, str, bool]:
        score = student_score(cells[0], cells[1], cells[2], rules)
        return None if score.total is None else str(score.total), score.status, score.is_excellent

    scores = defaultdict(list)
    marks = Mark.objects.filter(enrolment__section__term=term)
    columns = ("enrolment__section", "enrolment__student__code", "coursework", "exam", "total")
    for section, student, coursework, exam, total in marks.values_list(*columns).iterator(10_000):
        scores[section].append((student, *scored(coursework, exam, total)))
    return {
        section: SectionMarks(
            sorted(row[:3] for row in rows),
            MarkCounts(
                marked=sum(row[1] is not None for row in rows),
                passed=sum(row[2] == "passed" for row in rows),
                excellent=sum(row[3] for row in rows),
            ),
        )
        for section, rows in scores.items()
    }


@lru_cache(maxsize=256)
def _scorer(questionnaire_id: UUID) -> BallotScorer:
    indicators = questionnaires.by_id(questionnaire_id).indicators
    return BallotScorer([q.weight for q in indicators if q.weight], [q.top for q in indicators])

"""Filled-in forms from paper, a survey site or an earlier year. The file itself is never stored."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from campus import terms
from campus.models import Assignment, Section
from common.errors import Refusal
from common.sheets.cells import fold
from evaluation import imported, questionnaires
from evaluation.answers import AnswerFaults, Filled, fill
from evaluation.models import Party, Questionnaire
from evaluation.questions import Question
from imports.fields import SECTION, TEACHER_ID, Field, Needs, person_id
from imports.kinds import rating_cells
from imports.lookup import Lookup
from imports.source import Record, Source
from imports.upload import Summary, Tally, Upload, Write
from imports.values import choice
from nnmodel import predictions

_party = choice(
    {
        Party.STUDENT: ("学生", "学生评教", "学生评价", "students"),
        Party.PEER: ("同行", "同行评价", "同行听课", "peers"),
        Party.EXPERT: ("督导", "督导听课", "督导评价", "专家", "专家评价", "experts"),
        Party.LEADER: ("领导", "领导听课", "领导评价", "leaders"),
        Party.SELF: ("自评", "教师自评", "自我评价", "self-assessment"),
    }
)
FIELDS = (
    replace(SECTION, option="section"),
    replace(TEACHER_ID, option="teacher"),
    Field(
        "party",
        ("评价方", "评价主体", "评价类型", "评价人类型", "评价人身份"),
        gettext_lazy("student (学生), peer (同行), expert (督导), leader (领导) or self (自评)"),
        _party,
        option="party",
    ),
    Field(
        "rater_id",
        ("评价人编号", "评价人工号", "评价人学号", "评价人学号/工号", "听课人工号"),
        gettext_lazy("The rater's ID. A student's may be left out, and is never stored"),
        person_id,
        Needs.NOTHING,
        ("评价人", "学号", "学生学号"),
    ),
    Field(
        "comment",
        ("意见和建议", "意见与建议", "意见建议", "评语", "意见", "建议", "comments"),
        gettext_lazy("The rater's comment"),
        rating_cells.parse_comment,
        Needs.NOTHING,
    ),
)


def fields_for(questionnaire: Questionnaire) -> list[Field]:
    *before, comment = FIELDS
    return [*before, *map(_answer_field, questionnaire.questions), comment]


def _answer_field(question: Question) -> Field:
    parse = partial(rating_cells.parse_answer, top=question.top)
    names = tuple(filter(None, (question.text, question.text_en)))
    if question.is_overall:
        return Field(question.key, names, question.label, parse, Needs.NOTHING, ("总体评价", "总评"))
    # A misspelt header must not pass for a question that nobody answered.
    return Field(question.key, names, question.label, parse, Needs.COLUMN)


def prepare(upload: Upload) -> Write:
    return _Ratings(upload).write


class _Ratings:
    def __init__(self, upload: Upload) -> None:
        self.replace, self.typist = upload.replace, upload.actor
        self.term = terms.find(upload.term)
        self.questionnaire = questionnaires.find(upload.questionnaire)
        source = Source(upload, fields_for(self.questionnaire), rating_cells.without_numbering)
        self.faults = source.faults
        self._check_direction(source)
        self.lookup = Lookup(self.term, source)
        assignments = Assignment.objects.filter(section__term=self.term).values_list(
            "section", "teacher", "pk"
        )
        self.assignments = {(section, teacher): pk for section, teacher, pk in assignments}
        self.forms: defaultdict[imported.Target, list[imported.Form]] = defaultdict(list)
        self.rows: defaultdict[imported.Target, list[int]] = defaultdict(list)
        self._asked: dict[tuple[int, str], int | None] = {}
        for row, record in source:
            self._read(row, record)
        with self._faults_by_row():
            imported.check(self.term, self.forms, self.typist)
        self.notes = source.notes + self.lookup.notes()

    def _check_direction(self, source: Source) -> None:
        if set(map(fold, source.table.header.cells)).isdisjoint(map(fold, rating_cells.SURVEY_SITE_HEADERS)):
            return
        for row, cells in source.table:
            for question in self.questionnaire.questions:
                if cells[question.key][-1:].isdigit():
                    self.faults.add(row, question.key, rating_cells.unknown_direction())
                    self.faults.raise_if_any()

    def _read(self, row: int, record: Record) -> None:
        filled = self._filled(row, record)
        assignment = self._assignment(row, record)
        rater = record["rater_id"] and self.faults.parse(row, "rater_id", self._rater, record["rater_id"])
        if assignment and record["party"] and rater is not None:
            self.forms[assignment, record["party"]].append((rater or None, filled))
            self.rows[assignment, record["party"]].append(row)

    def _filled(self, row: int, record: Record) -> Filled:
        """A faulty form comes back blank, so that its rater is still checked."""
        answers = {question.key: record[question.key] for question in self.questionnaire.questions}
        if None not in answers.values():
            try:
                return fill(
                    self.questionnaire, {key: n for key, n in answers.items() if n}, record["comment"]
                )
            except AnswerFaults as refusal:
                for key, cause in refusal.by_key.items():
                    self.faults.add(row, key, cause)
        return Filled(b"")

    def _assignment(self, row: int, record: Record) -> int | None:
        section, code = self.lookup.section(row, record["section"]), record["teacher_id"]
        if not section or not code:
            return None
        if (section.pk, code) not in self._asked:
            self._asked[section.pk, code] = self.faults.parse(
                row, "teacher_id", partial(self._teaching, section), code
            )
        return self._asked[section.pk, code]

    def _teaching(self, section: Section, code: str) -> int:
        if assignment := self.assignments.get((section.pk, self.lookup.person(code) or 0)):
            return assignment
        raise Refusal(_("%(id)s does not teach the section %(section)s.") % {"id": code, "section": section})

    def _rater(self, code: str) -> int:
        if rater := self.lookup.person(code):
            return rater
        raise Refusal(_("Nobody has the ID %(id)s. Check it, or import this person first.") % {"id": code})

    @contextmanager
    def _faults_by_row(self) -> Iterator[None]:
        try:
            yield
        except imported.FormFaults as refusal:
            for target, position, cause, is_about_rater in refusal.faults:
                self.faults.add(
                    self.rows[target][position], "rater_id" if is_about_rater else "section", cause
                )
        self.faults.raise_if_any()

    def write(self) -> Summary:
        with self._faults_by_row():
            outcome = imported.store(
                self.term, self.questionnaire, self.forms, replace=self.replace, typist=self.typist
            )
        if outcome.closed_online:
            note = _(
                "Classes that can no longer rate in the open round, since this file holds their ballots: %(count)d."
            )
            self.notes.append(note % {"count": outcome.closed_online})
        if outcome.ballots.removed:
            # The scheduler's sweep cannot tell swapped ballots from the old ones by their number.
            transaction.on_commit(lambda: predictions.refresh(self.term))
        tallies = [
            Tally(label, counts.added, counts.changed, counts.unchanged, counts.removed)
            for label, counts in [
                (_("Students' ballots"), outcome.ballots),
                (_("Named ratings"), outcome.ratings),
            ]
        ]
        return Summary(tallies, self.notes, f"{self.term} · {self.questionnaire.name}")

"""A student's anonymous ballots: which are due, and casting one."""

from bisect import insort
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, Model, OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Person
from campus.models import Enrolment, Section
from common.errors import Refusal
from common.queries import compiled_once
from evaluation import boxes
from evaluation.answers import Filled, questionnaire_changed
from evaluation.models import Box, Part, Receipt, Round


class Task(NamedTuple):
    """One teacher in one section, for one student to rate."""

    box_id: int
    questionnaire_id: UUID
    deadline: datetime
    is_sealed: bool
    is_done: bool
    teacher: str
    course: str
    section: str
    round_name: str
    round_kind: str
    floor: int

    @property
    def is_open(self) -> bool:
        return _takes_ballots(self.is_sealed, self.deadline)

    @property
    def counts(self) -> bool:
        return self.round_kind == Round.Kind.SUMMATIVE


def open_tasks(student: Person) -> list[Task]:
    """Everything that the student may rate now, done or not, the most urgent first."""
    tasks = (task for task in map(Task._make, _unsealed_tasks(student.pk)) if task.is_open)
    return sorted(tasks, key=lambda task: (task.deadline, task.section, task.box_id))


def find_task(student: Person, box_id: int, among: list[Task]) -> Task | None:
    """The task from `among`, or else one that has closed, so that a late rater can be told so."""
    if task := next((task for task in among if task.box_id == box_id), None):
        return task
    row = _tasks(student.pk).filter(pk=box_id).first()
    return Task._make(row) if row else None


def cast(task: Task, student: Person, ballot: Filled) -> bool:
    """Put the ballot into its box. False if the student had already rated: the first ballot stands."""
    with transaction.atomic():
        [(questionnaire_id, deadline, is_sealed, is_paper, count, answers, comments)] = _locked_box(
            task.box_id
        )
        if _receipt(task.box_id, student.pk):
            return False
        if is_paper or not _takes_ballots(is_sealed, deadline):
            raise Refusal(_("Rating has closed for this class, so your answers were not counted."))
        if questionnaire_id != task.questionnaire_id:
            raise Refusal(questionnaire_changed())
        if count >= boxes.MAX_BALLOTS:
            raise Refusal(
                _("This class has reached the limit of %(limit)d ballots.") % {"limit": boxes.MAX_BALLOTS}
            )
        Receipt.objects.create(box_id=task.box_id, rater_id=student.pk)
        if ballot.comment:
            insort(comments, ballot.comment)
        answers = boxes.with_vector(bytes(answers), ballot.answers)
        Box.objects.filter(pk=task.box_id).update(count=count + 1, answers=answers, comments=comments)
    return True


def _takes_ballots(is_sealed: bool, deadline: datetime) -> bool:
    return not is_sealed and timezone.now() < deadline


def _tasks(student_id: int) -> QuerySet[Box, Any]:
    """Who may rate follows from enrolment, so a change of roster needs no syncing."""
    return (
        Box.objects.filter(
            is_paper=False,
            subject__section__in=Enrolment.objects.filter(student=student_id, ended_at=None).values(
                "section"
            ),
            subject__assignment__ended_at=None,
        )
        .exclude(subject__assignment__teacher=student_id)
        .values_list(
            *("pk", "questionnaire", "deadline", "is_sealed"),
            Exists(Receipt.objects.filter(box=OuterRef("pk"), rater=student_id)),
            _lookup(Person, "subject__assignment__teacher", "name"),
            _lookup(Section, "subject__section", "course__name"),
            _lookup(Section, "subject__section", "code"),
            *(_lookup(Part, "subject__part", f"round__{field}") for field in ("name", "kind", "floor")),
        )
    )


def _lookup(model: type[Model], key: str, field: str) -> Subquery:
    """In place of a join: PostgreSQL takes ten times as long to plan nine joins as to run them."""
    return Subquery(model._default_manager.filter(pk=OuterRef(key)).values(field))


@compiled_once
def _unsealed_tasks(student_id: int) -> QuerySet[Box, Any]:
    return _tasks(student_id).filter(is_sealed=False)


@compiled_once
def _locked_box(box_id: int) -> QuerySet[Box, Any]:
    columns = ("questionnaire", "deadline", "is_sealed", "is_paper", "count", "answers", "comments")
    return Box.objects.filter(pk=box_id).select_for_update(no_key=True).values_list(*columns)


@compiled_once
def _receipt(box_id: int, student_id: int) -> QuerySet[Receipt, Any]:
    return Receipt.objects.filter(box=box_id, rater=student_id).values_list("pk")

"""Questionnaires, one row for each version."""

import uuid
from functools import cached_property

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from evaluation.questionnaires.questions import Question, in_language


class Questionnaire(models.Model):
    """One version of a questionnaire. A row never changes, so whatever is made from it can be cached by its id."""

    class Purpose(models.TextChoices):
        TEACHING = "teaching", _("A teacher's teaching: counts in a summative round")
        DUTIES = "duties", _("A teacher's other work, such as exam papers: never counts")
        CLASS = "class", _("The class and its surroundings: never counts")
        SURVEY = "survey", _("A survey: never counts")

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    name = models.CharField(max_length=100)
    name_en = models.CharField(max_length=100, blank=True)
    version = models.PositiveSmallIntegerField(default=1)
    definition = models.JSONField()
    purpose = models.CharField(max_length=10, choices=Purpose, default=Purpose.TEACHING)
    takes_comment = models.BooleanField(default=True)
    offers_not_applicable = models.BooleanField(default=True)
    is_blended = models.BooleanField(default=False)  # The classes rated on it are blended courses.
    # Which of the product's questionnaires this is a version of. Empty for the college's own, copies included.
    shipped_as = models.CharField(max_length=40, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "version"], name="one_questionnaire_version")]

    def __str__(self) -> str:
        name = in_language(self.name, self.name_en)
        return name if self.version == 1 else f"{name} (v{self.version})"

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        """The indicators in order, then the overall question if there is one."""
        return tuple(map(Question.from_json, self.definition))

    @cached_property
    def indicators(self) -> tuple[Question, ...]:
        return tuple(question for question in self.questions if not question.is_overall)

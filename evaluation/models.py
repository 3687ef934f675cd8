import uuid
from functools import cached_property

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from accounts.models import Department, Person
from campus.models import Assignment, Section, Term
from evaluation.questions import Question, in_language

DEFAULT_FLOOR = 5
LOWEST_FLOOR = 3


class Party(models.TextChoices):
    STUDENT = "student", pgettext_lazy("party", "Students")
    PEER = "peer", pgettext_lazy("party", "Peers")
    EXPERT = "expert", pgettext_lazy("party", "Experts")
    LEADER = "leader", pgettext_lazy("party", "Leaders")
    SELF = "self", pgettext_lazy("party", "Self-assessment")


class Questionnaire(models.Model):
    """One version of a questionnaire. A row never changes, so whatever is made from it can be cached by its id."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    name = models.CharField(max_length=100)
    name_en = models.CharField(max_length=100, blank=True)
    version = models.PositiveSmallIntegerField(default=1)
    definition = models.JSONField()
    takes_comment = models.BooleanField(default=True)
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


class Round(models.Model):
    class Kind(models.TextChoices):
        SUMMATIVE = "summative", _("Summative: counts toward scores")
        FORMATIVE = "formative", _("Formative: only informs the teacher")

    class State(models.TextChoices):
        DRAFT = "draft", _("Not yet opened")
        OPEN = "open", pgettext_lazy("round", "Open")
        CLOSED = "closed", _("Closed")

    term = models.ForeignKey(Term, models.PROTECT, null=True, related_name="rounds", verbose_name=_("Term"))
    name = models.CharField(_("Name"), max_length=150)
    kind = models.CharField(_("Kind"), max_length=10, choices=Kind, default=Kind.SUMMATIVE)
    department = models.ForeignKey(Department, models.PROTECT, null=True, blank=True)
    floor = models.PositiveSmallIntegerField(default=DEFAULT_FLOOR)
    # Null until the office opens the round. The state follows from these two and the clock.
    opens_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField(_("Closes"))
    # The questionnaire's name, if this is the round that holds a term's imported ratings on it.
    imported_for = models.CharField(max_length=100, blank=True)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(floor__gte=LOWEST_FLOOR), name="floor_protects_raters"),
            models.UniqueConstraint(
                fields=["term", "imported_for"],
                condition=~models.Q(imported_for=""),
                name="one_imported_round",
            ),
        ]

    def __str__(self) -> str:
        return _("Imported ratings: %(name)s") % {"name": self.name} if self.imported_for else self.name

    @property
    def state(self) -> "Round.State":
        now = timezone.now()
        if self.opens_at is None or now < self.opens_at:
            return self.State.DRAFT
        return self.State.OPEN if now < self.closes_at else self.State.CLOSED


class Part(models.Model):
    """What one party answers in a round."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="parts")
    party = models.CharField(max_length=10, choices=Party)
    questionnaire = models.ForeignKey(Questionnaire, models.PROTECT, related_name="parts")
    is_anonymous = models.BooleanField()
    counts = models.BooleanField()


class Subject(models.Model):
    """What is rated in a part: one teaching assignment, or one section."""

    part = models.ForeignKey(Part, models.CASCADE, related_name="subjects", db_index=False)
    assignment = models.ForeignKey(Assignment, models.PROTECT, null=True, related_name="subjects")
    section = models.ForeignKey(Section, models.PROTECT, related_name="subjects")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["part", "assignment"], name="one_subject_per_assignment"),
            models.UniqueConstraint(
                fields=["part", "section"],
                condition=models.Q(assignment=None),
                name="one_subject_per_section",
            ),
        ]


class Box(models.Model):
    """All of a subject's anonymous ballots in one row, sorted, so that no row or order points to a rater.

    Change it only through `evaluation.boxes`, and read its answers only through `evaluation.released`.
    """

    subject = models.OneToOneField(Subject, models.PROTECT, primary_key=True, related_name="box")
    questionnaire = models.ForeignKey(Questionnaire, models.PROTECT, related_name="boxes")
    is_paper = models.BooleanField(default=False)
    deadline = models.DateTimeField()
    is_sealed = models.BooleanField(default=False)
    is_void = models.BooleanField(default=False)  # It counts nowhere, but publications may cite it.
    count = models.PositiveIntegerField(default=0)
    answers = models.BinaryField(default=b"")
    comments = models.JSONField(default=list)
    revision = models.PositiveIntegerField(default=0)  # Rises when an import swaps the ballots.


class Receipt(models.Model):
    """Says that this person has rated, and nothing else: not what, and not when."""

    box = models.ForeignKey(Box, models.PROTECT, related_name="receipts", db_index=False)
    rater = models.ForeignKey(Person, models.PROTECT, related_name="receipts", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["box", "rater"], name="one_receipt")]


class Comment(models.Model):
    """A comment from a sealed box that reached its floor."""

    box = models.ForeignKey(Box, models.PROTECT, related_name="released_comments")
    revision = models.PositiveIntegerField(default=0)  # The box's. Publications go on showing earlier ones.
    text = models.TextField()


class StandingRatings(models.Manager["Rating"]):
    def get_queryset(self) -> models.QuerySet["Rating"]:
        return super().get_queryset().filter(is_void=False)


class Rating(models.Model):
    """One visit's form from a named rater: a peer, an expert, a leader or the teacher."""

    subject = models.ForeignKey(Subject, models.PROTECT, related_name="ratings", db_index=False)
    questionnaire = models.ForeignKey(Questionnaire, models.PROTECT, related_name="ratings")
    rater = models.ForeignKey(Person, models.PROTECT, related_name="ratings")
    typist = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="typed_ratings")
    visited_on = models.DateField(null=True, blank=True)  # Unknown for imported ratings.
    answers = models.BinaryField()
    comment = models.TextField(blank=True)
    submitted_at = models.DateTimeField(default=timezone.now)
    is_void = models.BooleanField(default=False)  # It counts nowhere, but publications may cite it.

    objects = StandingRatings()
    with_void = models.Manager["Rating"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["subject", "rater", "visited_on"],
                condition=models.Q(is_void=False),
                name="one_form_per_visit",
            )
        ]

import uuid
from datetime import datetime, timedelta
from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from accounts.models import Department, Person
from campus.models import Assignment, Club, Programme, Section, Term
from evaluation.questions import Question, in_language

DEFAULT_FLOOR = 5
LOWEST_FLOOR = 3


class Party(models.TextChoices):
    STUDENT = "student", pgettext_lazy("party", "Students")
    PEER = "peer", pgettext_lazy("party", "Peers")
    EXPERT = "expert", pgettext_lazy("party", "Experts")
    LEADER = "leader", pgettext_lazy("party", "Leaders")
    SELF = "self", pgettext_lazy("party", "Self-assessment")


OBSERVERS = (Party.PEER, Party.EXPERT, Party.LEADER)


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
        SURVEY = "survey", _("Survey")
        # Holds the form of one improvement plan's observation. It is in no list, which would give the plan away.
        FOLLOW_UP = "follow_up", _("Follow-up observation")

    class State(models.TextChoices):
        DRAFT = "draft", _("Not yet opened")
        SCHEDULED = "scheduled", _("Scheduled")
        OPEN = "open", pgettext_lazy("round", "Open")
        CLOSED = "closed", _("Closed")

    term = models.ForeignKey(Term, models.PROTECT, null=True, related_name="rounds", verbose_name=_("Term"))
    name = models.CharField(_("Name"), max_length=150)
    kind = models.CharField(_("Kind"), max_length=10, choices=Kind, default=Kind.SUMMATIVE)
    department = models.ForeignKey(Department, models.PROTECT, null=True, blank=True)
    section = models.ForeignKey(Section, models.PROTECT, null=True, blank=True, related_name="own_rounds")
    floor = models.PositiveSmallIntegerField(default=DEFAULT_FLOOR)
    planned_for = models.DateTimeField(_("Opens"), null=True, blank=True)
    # Null until the office opens the round. The state follows from these three and the clock.
    opens_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField(_("Closes"))
    extended_to = models.DateTimeField(null=True, blank=True)  # The latest deadline given to a single box.
    # How long after the close the office may moderate students' comments before teachers get them.
    moderation_days = models.PositiveSmallIntegerField(default=0)
    comments_released_by = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="+")
    # The questionnaire's name, if this is the round that holds a term's imported ratings on it.
    imported_for = models.CharField(max_length=100, blank=True)
    # A survey's kind, and when it is held. It has no `term`, so whatever reads a term's rounds never meets it.
    survey = models.CharField(max_length=30, blank=True)
    held_in = models.ForeignKey(Term, models.PROTECT, null=True, blank=True, related_name="surveys")

    class Meta:
        constraints = [
            models.CheckConstraint(condition=models.Q(floor__gte=LOWEST_FLOOR), name="floor_protects_raters"),
            models.UniqueConstraint(
                fields=["term", "imported_for"],
                condition=~models.Q(imported_for=""),
                name="one_imported_round",
            ),
            models.UniqueConstraint(
                fields=["held_in", "survey"], condition=~models.Q(imported_for=""), name="one_imported_survey"
            ),
            models.CheckConstraint(
                condition=models.Q(survey="") | models.Q(kind="survey", term=None), name="surveys_stand_apart"
            ),
        ]

    def __str__(self) -> str:
        return _("Imported ratings: %(name)s") % {"name": self.name} if self.imported_for else self.name

    def get_absolute_url(self) -> str:
        return reverse("survey" if self.survey else "round", args=[self.pk])

    @property
    def ends_at(self) -> datetime:
        return max(self.closes_at, self.extended_to or self.closes_at)

    @property
    def state(self) -> "Round.State":
        now = timezone.now()
        if self.opens_at is None:
            return self.State.DRAFT
        if now < self.opens_at:
            return self.State.SCHEDULED
        return self.State.OPEN if now < self.ends_at else self.State.CLOSED

    @property
    def comments_due_at(self) -> datetime:
        return self.ends_at + timedelta(days=self.moderation_days)

    @property
    def holds_comments(self) -> bool:
        return (
            bool(self.moderation_days)
            and not self.comments_released_by_id
            and timezone.now() < self.comments_due_at
        )


class Part(models.Model):
    """What one party answers in a round."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="parts")
    party = models.CharField(max_length=10, choices=Party, blank=True)  # Empty: people who hold a link.
    questionnaire = models.ForeignKey(Questionnaire, models.PROTECT, related_name="parts")
    course_type = models.CharField(max_length=100, blank=True)  # Empty: every type without a part of its own.
    is_anonymous = models.BooleanField()
    counts = models.BooleanField()


class Subject(models.Model):
    """What is rated in a part: one teaching assignment, section, club or programme."""

    part = models.ForeignKey(Part, models.CASCADE, related_name="subjects", db_index=False)
    assignment = models.ForeignKey(Assignment, models.PROTECT, null=True, related_name="subjects")
    # Empty only for a club or a programme. Code on teaching never meets those, so the type leaves None out.
    section: models.ForeignKey[Section | None, Section] = models.ForeignKey(  # type: ignore[misc]
        Section, models.PROTECT, null=True, related_name="subjects"
    )
    club = models.ForeignKey(Club, models.PROTECT, null=True, related_name="subjects", db_index=False)
    programme = models.ForeignKey(
        Programme, models.PROTECT, null=True, related_name="subjects", db_index=False
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["part", "assignment"], name="one_subject_per_assignment"),
            models.UniqueConstraint(
                fields=["part", "section"],
                condition=models.Q(assignment=None),
                name="one_subject_per_section",
            ),
            # Partial, or SQLite takes the empty cells for one huge club and passes the index over.
            models.UniqueConstraint(
                fields=["club", "part"], condition=models.Q(club__isnull=False), name="one_subject_per_club"
            ),
            models.UniqueConstraint(
                fields=["programme", "part"],
                condition=models.Q(programme__isnull=False),
                name="one_subject_per_programme",
            ),
        ]


class Box(models.Model):
    """All of a subject's anonymous ballots in one row, sorted, so that no row or order points to a rater.

    Change it only through `evaluation.boxes`, and read its answers only through `evaluation.released`.
    """

    subject = models.OneToOneField(Subject, models.PROTECT, primary_key=True, related_name="box")
    questionnaire = models.ForeignKey(Questionnaire, models.PROTECT, related_name="boxes")
    is_paper = models.BooleanField(default=False)
    opens_at = models.DateTimeField(default=timezone.now)
    deadline = models.DateTimeField()
    is_sealed = models.BooleanField(default=False)
    is_void = models.BooleanField(default=False)  # It counts nowhere, but publications may cite it.
    count = models.PositiveIntegerField(default=0)
    answers = models.BinaryField(default=b"")
    comments = models.JSONField(default=list)
    revision = models.PositiveIntegerField(default=0)  # Rises when an import swaps the ballots.


class PublishedBallots(models.Model):
    """What an imported box held when its figures were published. Only `evaluation.swaps` reads it."""

    box = models.ForeignKey(Box, models.PROTECT, related_name="+", db_index=False)
    revision = models.PositiveIntegerField()
    questionnaire = models.ForeignKey(Questionnaire, models.PROTECT, related_name="+")
    answers = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["box", "revision"], name="one_published_state")]


class Receipt(models.Model):
    """Says that a person has rated, a link was used or a paper form typed in: not what, and not when."""

    box = models.ForeignKey(Box, models.PROTECT, related_name="receipts", db_index=False)
    rater = models.ForeignKey(Person, models.PROTECT, null=True, related_name="receipts", db_index=False)
    token = models.UUIDField(null=True)  # Stands for the rater where there is none to name.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["box", "rater"], name="one_receipt"),
            models.UniqueConstraint(
                fields=["box", "token"], condition=models.Q(rater=None), name="one_receipt_per_token"
            ),
        ]


class Link(models.Model):
    """Lets someone without an account cast one ballot. Its id is a hash of its code, which is not stored."""

    id = models.UUIDField(primary_key=True)
    box = models.ForeignKey(Box, models.CASCADE, related_name="links")
    expires_at = models.DateTimeField()


class Skip(models.Model):
    """A student says that this co-teacher never taught them."""

    box = models.ForeignKey(Box, models.CASCADE, related_name="skips", db_index=False)
    student = models.ForeignKey(Person, models.PROTECT, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["box", "student"], name="one_skip")]


class Comment(models.Model):
    """A comment from a sealed box that reached its floor."""

    box = models.ForeignKey(Box, models.PROTECT, related_name="released_comments")
    revision = models.PositiveIntegerField(default=0)  # The box's. Publications go on showing earlier ones.
    text = models.TextField()
    is_hidden = models.BooleanField(default=False)


class StandingRatings(models.Manager["Rating"]):
    def get_queryset(self) -> models.QuerySet["Rating"]:
        return super().get_queryset().filter(is_void=False)


class Rating(models.Model):
    """One visit's form from a named rater: a peer, an expert, a leader or the teacher. Or a survey's named answers."""

    class Verdict(models.TextChoices):
        """The rater's word on a form that someone else typed in."""

        CONFIRMED = "confirmed", _("Confirmed")
        DISPUTED = "disputed", _("Disputed")
        RETYPED = "retyped", _("Typed in again")

    subject = models.ForeignKey(Subject, models.PROTECT, related_name="ratings", db_index=False)
    questionnaire = models.ForeignKey(Questionnaire, models.PROTECT, related_name="ratings")
    rater = models.ForeignKey(Person, models.PROTECT, related_name="ratings")
    typist = models.ForeignKey(Person, models.PROTECT, null=True, blank=True, related_name="typed_ratings")
    visited_on = models.DateField(null=True, blank=True)  # Unknown for imported ratings.
    answers = models.BinaryField()
    strengths = models.TextField(blank=True)
    comment = models.TextField(blank=True)  # An observer's advice.
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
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

    @property
    def answered(self) -> list[tuple[Question, int]]:
        return list(zip(self.questionnaire.questions, bytes(self.answers), strict=True))


class Application(models.Model):
    """A teacher asks to be reviewed in one section."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Awaiting a decision")
        APPROVED = "approved", _("Approved")
        RETURNED = "returned", _("Returned")

    assignment = models.OneToOneField(Assignment, models.PROTECT, related_name="application")
    self_assessment = models.ForeignKey(Rating, models.PROTECT, related_name="+")
    note = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    answer = models.TextField(blank=True)
    submitted_at = models.DateTimeField(default=timezone.now)


class Visit(models.Model):
    """An observer is asked to see a class. It is made once they rate that class afterwards."""

    assignment = models.ForeignKey(Assignment, models.PROTECT, related_name="visits")
    observer = models.ForeignKey(Person, models.PROTECT, related_name="visits")
    party = models.CharField(max_length=10, choices=Party)
    day = models.DateField(null=True, blank=True)
    period = models.CharField(max_length=50, blank=True)
    room = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)


class Quota(models.Model):
    """How many visits each observer of a party owes in a term."""

    term = models.ForeignKey(Term, models.CASCADE, related_name="quotas")
    party = models.CharField(max_length=10, choices=Party)
    visits = models.PositiveSmallIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["term", "party"], name="one_quota")]

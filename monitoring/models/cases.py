"""Alerts, plans, appeals and replies. Change their state only through `monitoring.cases.transitions`."""

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from accounts.models import Department, Person
from campus.models import Term
from common.audit import Action
from common.form_guards import stale
from evaluation.models import Round, Subject, Visit
from scoring.models import ResultSet


class Case(models.Model):
    AUDITED_AS: Action
    state: "models.CharField[str, str]"

    term = models.ForeignKey(Term, models.PROTECT, related_name="+")
    # Null where the case concerns the whole college, or a department and no one teacher.
    department = models.ForeignKey(Department, models.PROTECT, null=True, related_name="+")
    teacher = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    history = models.JSONField(default=list)  # Each move made: its name, who made it, when, and their words.
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def get_absolute_url(self) -> str:
        return reverse(str(self._meta.model_name), args=[self.pk])

    @property
    def stamp(self) -> str:
        """For `refuse_if_stale`. Every step adds to the history."""
        return stale.stamp(self.state, len(self.history))

    @property
    def concerns(self) -> str:
        return (
            self.teacher.name
            if self.teacher
            else str(self.department or pgettext_lazy("case", "The whole college"))
        )


class Plan(Case):
    """整改: what its owner will do about a problem found in `term`."""

    AUDITED_AS = Action.ACT_ON_PLAN

    class State(models.TextChoices):
        DRAFT = "draft", pgettext_lazy("plan", "To be written")
        WAITING = "waiting", pgettext_lazy("plan", "Awaiting approval")
        RUNNING = "running", pgettext_lazy("plan", "Under way")
        REPORTED = "reported", pgettext_lazy("plan", "Awaiting closure")
        CLOSED = "done", pgettext_lazy("plan", "Closed")
        CANCELLED = "cancelled", pgettext_lazy("plan", "Called off")

    state = models.CharField(_("State"), max_length=10, choices=State, default=State.DRAFT)
    owner = models.ForeignKey(Person, models.PROTECT, related_name="+")
    problem = models.TextField()
    actions = models.TextField(blank=True)
    deadline = models.DateField()
    visit = models.OneToOneField(Visit, models.SET_NULL, null=True, related_name="plan")
    round = models.OneToOneField(Round, models.PROTECT, null=True, related_name="plan")  # The visit's form.

    OWNERS_TURN = (State.DRAFT, State.RUNNING)

    @property
    def is_overdue(self) -> bool:
        return self.state in self.OWNERS_TURN and self.deadline < timezone.localdate()

    @property
    def new_department(self) -> Department | None:
        """Its teacher's, if they have moved."""
        teacher = self.teacher
        return teacher.department if teacher and teacher.department_id != self.department_id else None

    @classmethod
    def overdue(cls) -> Q:
        return Q(state__in=cls.OWNERS_TURN, deadline__lt=timezone.localdate())


class Alert(Case):
    AUDITED_AS = Action.ACT_ON_ALERT

    class Kind(models.TextChoices):
        LOW = "low", _("Low score")
        FALL = "fall", _("Fall since the last term")
        DIMENSION = "dimension", _("Weak dimension")
        PARTIES = "parties", _("Parties far apart")
        PREDICTION = "prediction", _("Prediction far from the score")
        PASS_RATE = "pass_rate", _("Unusual pass rate")
        RESPONSE = "response", _("Low response")
        QUOTA = "quota", _("Visits behind quota")

    class State(models.TextChoices):
        OPEN = "waiting", pgettext_lazy("alert", "To be handled")
        PLANNED = "running", pgettext_lazy("alert", "Turned into a plan")
        DISMISSED = "dismissed", pgettext_lazy("alert", "Dismissed")
        LAPSED = "lapsed", pgettext_lazy("alert", "No longer holds")

    state = models.CharField(_("State"), max_length=10, choices=State, default=State.OPEN)
    kind = models.CharField(_("Kind"), max_length=10, choices=Kind)
    cause = models.CharField(max_length=60)  # Tells it from the term's other alerts.
    facts = models.JSONField()  # The figures in its explanation.
    plan = models.ForeignKey(Plan, models.PROTECT, null=True, related_name="alerts")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["term", "cause"], name="one_alert_per_cause")]

    @property
    def stamp(self) -> str:
        """A correction changes a teacher's figures. A department's move with every ballot, which is no news."""
        return stale.stamp(super().stamp, self.teacher_id and self.facts)


class Appeal(Case):
    """申诉: a teacher contests their published result. It can point at no ballot."""

    AUDITED_AS = Action.ACT_ON_APPEAL

    class Ground(models.TextChoices):
        BALLOTS = "ballots", _("A class's ballots should not count")
        OBSERVATION = "observation", _("An observation should not count")
        MARKS = "marks", _("The marks or the roster are wrong")
        OTHER = "other", _("Something else")

    class State(models.TextChoices):
        WAITING = "waiting", pgettext_lazy("appeal", "Awaiting an answer")
        UPHELD = "running", pgettext_lazy("appeal", "Upheld, awaiting correction")
        CORRECTED = "done", pgettext_lazy("appeal", "Upheld and corrected")
        REJECTED = "returned", pgettext_lazy("appeal", "Not upheld")
        WITHDRAWN = "withdrawn", pgettext_lazy("appeal", "Withdrawn")

    state = models.CharField(_("State"), max_length=10, choices=State, default=State.WAITING)
    publication = models.ForeignKey(ResultSet, models.PROTECT, related_name="+")
    ground = models.CharField(_("Grounds"), max_length=20, choices=Ground)
    statement = models.TextField()
    correction = models.ForeignKey(ResultSet, models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["publication", "teacher"], condition=~Q(state="withdrawn"), name="one_appeal"
            )
        ]


class Reply(Case):
    """A teacher's answer to what one class said in one round. Its department is the section's."""

    AUDITED_AS = Action.ACT_ON_REPLY

    class State(models.TextChoices):
        POSTED = "done", pgettext_lazy("reply", "Posted")
        WITHDRAWN = "withdrawn", pgettext_lazy("reply", "Withdrawn")
        REMOVED = "returned", pgettext_lazy("reply", "Taken down by the office")

    state = models.CharField(_("State"), max_length=10, choices=State, default=State.POSTED)
    subject = models.OneToOneField(Subject, models.PROTECT, related_name="reply")
    text = models.TextField()
    written_at = models.DateTimeField(default=timezone.now)

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Person
from campus.models import Assignment, Term
from evaluation.models import Questionnaire
from nnmodel.engine.fitted import Validation

MAX_NAME_LENGTH = 100
# Lists leave these unread.
BULKY_FIELDS = ("fitted", "held_out")


class Source(models.TextChoices):
    CLASS_PROFILE = "class-profile", _("Class profiles")
    FILE = "file", _("A file")


class StoredModel(models.Model):
    """One version of a trained model. Only `is_in_use` ever changes."""

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    version = models.PositiveIntegerField()
    preset = models.CharField(max_length=50)
    seed = models.BigIntegerField()
    trained_by = models.ForeignKey(Person, models.PROTECT, null=True, related_name="trained_models")
    trained_at = models.DateTimeField(default=timezone.now)

    source = models.CharField(max_length=20, choices=Source)
    file_name = models.TextField(blank=True)
    target = models.TextField()
    terms = models.ManyToManyField(Term, related_name="trained_models")
    questionnaire = models.ForeignKey(Questionnaire, models.PROTECT, null=True, related_name="trained_models")
    scales = models.JSONField(default=dict)  # The top of each indicator's scale, by key.
    indicator_set = models.CharField(max_length=64, blank=True)  # A digest of `scales`.
    left_out = models.JSONField(default=list)  # Each entry is a `training_sets.LeftOut`.

    fitted = models.JSONField()  # Weights, coding, intervals and curve, as `engine.storage` writes them.
    scores = models.JSONField()  # A copy of the validation results in `fitted`, for lists.
    # By assignment id: the digest of the profile trained on, then its out-of-fold prediction, low and high.
    held_out = models.JSONField(default=dict)
    is_in_use = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["name", "version"], name="one_model_version"),
            models.UniqueConstraint(
                fields=["indicator_set"], condition=models.Q(is_in_use=True), name="one_model_in_use"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name} (v{self.version})"

    @property
    def learnt_from(self) -> str:
        return self.file_name or ", ".join(map(str, self.terms.all()))

    @property
    def validation(self) -> Validation:
        return Validation(**self.scores)


class Prediction(models.Model):
    """What an expert would probably say of a class, in points. It is advice, and never enters a grade."""

    assignment = models.OneToOneField(Assignment, models.CASCADE, primary_key=True, related_name="prediction")
    model = models.ForeignKey(StoredModel, models.CASCADE, related_name="predictions")
    predicted = models.DecimalField(max_digits=5, decimal_places=2)
    low = models.DecimalField(max_digits=5, decimal_places=2, null=True)
    high = models.DecimalField(max_digits=5, decimal_places=2, null=True)
    expert = models.DecimalField(max_digits=5, decimal_places=2, null=True)  # What experts did say.
    is_outside_range = models.BooleanField()


class Refresh(models.Model):
    """When a term's predictions were last worked out, and from what."""

    term = models.OneToOneField(Term, models.CASCADE, primary_key=True, related_name="prediction_refresh")
    stamp = models.JSONField()
    at = models.DateTimeField()

from django.db import models

from accounts.models import Department
from evaluation.models import Round


class ResponseCount(models.Model):
    """How many ballots a department's classes had cast by the end of a day. No ballot has a time of its own."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="response_counts", db_index=False)
    department = models.ForeignKey(Department, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    done = models.PositiveIntegerField()
    due = models.PositiveIntegerField()
    counted_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["round", "day", "department"], name="one_daily_count")]

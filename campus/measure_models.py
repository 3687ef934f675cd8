from django.db import models

MAX_NAME_LENGTH = 60


class Measure(models.Model):
    """One of the learning platform's figures for a section. It never enters a score."""

    section = models.ForeignKey("campus.Section", models.PROTECT, related_name="measures", db_index=False)
    name = models.CharField(max_length=MAX_NAME_LENGTH)  # A key of `measures.USUAL`, or the file's header.
    value = models.DecimalField(max_digits=14, decimal_places=2)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["section", "name"], name="one_measure")]

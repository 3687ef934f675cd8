from django.db import models

from scoring.models import ResultSet


class Digest(models.Model):
    """What pages need from all of a result set's classes at once. See `monitoring.results.digests`."""

    result_set = models.OneToOneField(ResultSet, models.CASCADE, primary_key=True, related_name="digest")
    dimensions = models.JSONField()  # Each as [name, English name].
    points = models.JSONField()  # By teacher's id: the students' points in each dimension, or null.
    comparisons = models.JSONField()  # See `monitoring.results.comparisons`.

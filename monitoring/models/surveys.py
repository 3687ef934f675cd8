from django.db import models

from scoring.models import ResultSet


class ReportedSurveys(models.Model):
    """The surveys of graduates and employers in a publication's quality report. A row never changes."""

    publication = models.OneToOneField(ResultSet, models.CASCADE, primary_key=True, related_name="+")
    # Each as [its id, the programme's name, the department's id, the department's name].
    subjects = models.JSONField()

"""Figures that are stored for reports. The tables keep the names that databases and backups know them by."""

from typing import NamedTuple

from django.db import models

from accounts.models import Department
from common.typed_json import TypedJSONField
from evaluation.models import Round
from reports.points import Dimension
from reports.teachers.comparisons import Comparisons
from scoring.models import ResultSet


class Aggregates(models.Model):
    """What pages need from all of a result set's classes at once. See `reports.dashboards.aggregates`."""

    result_set = models.OneToOneField(ResultSet, models.CASCADE, primary_key=True, related_name="aggregates")
    dimensions = TypedJSONField(list[Dimension])
    # By teacher's id: the students', in each dimension.
    points = TypedJSONField(dict[int, list[float | None]])
    comparisons = TypedJSONField(Comparisons)

    class Meta:
        db_table = "monitoring_digest"


class ResponseCount(models.Model):
    """How many ballots a department's classes had cast by the end of a day. No ballot has a time of its own."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="response_counts", db_index=False)
    department = models.ForeignKey(Department, models.CASCADE, related_name="+", db_index=False)
    day = models.DateField()
    done = models.PositiveIntegerField()
    due = models.PositiveIntegerField()
    counted_at = models.DateTimeField()

    class Meta:
        db_table = "monitoring_responsecount"
        constraints = [models.UniqueConstraint(fields=["round", "day", "department"], name="one_daily_count")]


class ProgrammeSurvey(NamedTuple):
    subject: int
    programme: str
    department: int | None
    department_name: str | None


class ReportedSurveys(models.Model):
    """The surveys of graduates and employers in a publication's quality report. A row never changes."""

    publication = models.OneToOneField(ResultSet, models.CASCADE, primary_key=True, related_name="+")
    subjects = TypedJSONField(list[ProgrammeSurvey])

    class Meta:
        db_table = "monitoring_reportedsurveys"

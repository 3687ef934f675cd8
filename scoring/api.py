from typing import Any

from django.db.models import QuerySet
from django.urls import path
from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.generics import ListAPIView

from accounts.access import Can
from accounts.api import Endpoint
from campus import terms
from scoring import visibility
from scoring.models import ClassResult, ResultSet, TeacherResult

WHICH_RESULTS = [
    OpenApiParameter("term", description="Default: the current term."),
    OpenApiParameter("version", description="`draft` or a publication's number. Default: the most recent."),
]


class TeacherScoreSerializer(serializers.ModelSerializer[TeacherResult]):
    teacher_id = serializers.CharField(source="teacher_code")
    department = serializers.CharField(source="department_name")
    rank = serializers.SerializerMethodField()
    version = serializers.CharField(source="result_set.version")

    class Meta:
        model = TeacherResult
        fields = [
            *(
                "teacher_id",
                "teacher_name",
                "department",
                "student",
                "peer",
                "expert",
                "leader",
                "evaluation",
            ),
            *("pass_rate", "excellent_rate", "adjustment", "total", "band", "rank", "version"),
        ]

    def get_rank(self, result: TeacherResult) -> int | None:
        return result.rank if self.context["view"].sees_ranks else None


class SectionScoreSerializer(serializers.ModelSerializer[ClassResult]):
    section = serializers.CharField(source="section_code")
    teacher_id = serializers.CharField(source="teacher_code")
    version = serializers.CharField(source="result_set.version")

    class Meta:
        model = ClassResult
        fields = ["section", "teacher_id", "ballots", "score", "steadied", "low", "high", "version"]


class ResultList(Endpoint, ListAPIView[Any]):
    ability = Can.SEE_OWN_OR_SCOPED_RESULTS

    def result_set(self) -> ResultSet:
        query = self.request.query_params
        versions = visibility.result_sets(self.person, terms.find(query.get("term")))
        if chosen := visibility.choose(versions, query.get("version")):
            return chosen
        raise NotFound(_("There are no such results that you may see."))


@extend_schema(parameters=WHICH_RESULTS, tags=["results"])
class TeacherScores(ResultList):
    """Teachers' scores within the caller's scope. A teacher gets their own."""

    serializer_class = TeacherScoreSerializer

    def get_queryset(self) -> QuerySet[TeacherResult]:
        result_set = self.result_set()
        self.sees_ranks = visibility.sees_ranks(self.person, result_set)
        return visibility.teachers(self.person, result_set).defer("working").order_by("teacher_code")


@extend_schema(parameters=WHICH_RESULTS, tags=["results"])
class SectionScores(ResultList):
    """Students' ratings of each teacher in each section. The figures are null where a box is withheld."""

    serializer_class = SectionScoreSerializer

    def get_queryset(self) -> QuerySet[ClassResult]:
        classes = visibility.classes(self.person, self.result_set())
        return classes.defer("evidence").order_by("section_code", "teacher_code")


urlpatterns = [
    path("teacher-scores/", TeacherScores.as_view(), name="teacher-scores"),
    path("section-scores/", SectionScores.as_view(), name="section-scores"),
]

"""A student's ballots in the REST API."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import Can
from accounts.api.endpoints import Endpoint
from evaluation.ballots import casting
from evaluation.questionnaires.api import RECEIVED, BallotSerializer, filled_in, received


class BallotTask(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="box_id")
    section = serializers.CharField()
    course = serializers.CharField()
    teacher = serializers.CharField()
    round = serializers.CharField(source="round_name")
    questionnaire = serializers.UUIDField(source="questionnaire_id")
    deadline = serializers.DateTimeField()
    is_rated = serializers.BooleanField()
    is_skipped = serializers.BooleanField()


@extend_schema(tags=["rating"])
class BallotList(Endpoint, ListAPIView[Any]):
    """The caller's ballots in open rounds, done or not."""

    ability = Can.STUDY
    serializer_class = BallotTask
    filter_backends = []

    def get_queryset(self) -> Any:
        return [] if getattr(self, "swagger_fake_view", False) else casting.open_tasks(self.person)


@extend_schema(tags=["rating"])
class CastBallot(Endpoint):
    ability = Can.STUDY
    serializer_class = BallotSerializer

    @extend_schema(responses=RECEIVED)
    def post(self, request: Request, box_id: int) -> Response:
        """Cast an anonymous ballot. Sending it again answers 200 and changes nothing."""
        if (task := casting.find_task(self.person, box_id, [])) is None:
            raise NotFound
        filled = filled_in(task.questionnaire, self.valid_body().validated_data)
        return received(casting.cast(task, self.person, filled))

"""A student's ballots in the REST API."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import Can
from accounts.api.endpoints import Endpoint
from evaluation.ballots import casting
from evaluation.models import Questionnaire
from evaluation.questionnaires import answers
from evaluation.questionnaires.answers import MAX_COMMENT_LENGTH, AnswerFaults, Filled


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


class BallotSerializer(serializers.Serializer[Any]):
    answers = serializers.DictField(
        child=serializers.IntegerField(allow_null=True),
        help_text="By question key; null is “not applicable”.",
    )
    comment = serializers.CharField(required=False, allow_blank=True, max_length=MAX_COMMENT_LENGTH)
    questionnaire = serializers.UUIDField(
        required=False, help_text="If given, it must still be the one in use."
    )


class Received(serializers.Serializer[Any]):
    is_new = serializers.BooleanField()


RECEIVED = {201: Received, 200: Received}


def filled_in(questionnaire: Questionnaire, data: dict[str, Any]) -> Filled:
    """As on the page, each indicator needs an answer; null is "not applicable"."""
    try:
        if data.get("questionnaire", questionnaire.pk) != questionnaire.pk:
            raise AnswerFaults({"questionnaire": answers.questionnaire_changed()})
        if left_out := [q.key for q in questionnaire.indicators if q.key not in data["answers"]]:
            raise AnswerFaults(dict.fromkeys(left_out, answers.unanswered()))
        return answers.fill(questionnaire, data["answers"], data.get("comment", ""))
    except AnswerFaults as faults:
        raise ValidationError({key or "answers": [fault] for key, fault in faults.by_key.items()}) from None


def received(is_new: bool) -> Response:
    return Response({"is_new": is_new}, status=201 if is_new else 200)


@extend_schema(tags=["rating"])
class Ballots(Endpoint, ListAPIView[Any]):
    """The caller's ballots in open rounds, done or not."""

    ability = Can.STUDY
    serializer_class = BallotTask
    filter_backends = []

    def get_queryset(self) -> Any:
        return [] if getattr(self, "swagger_fake_view", False) else casting.open_tasks(self.person)


@extend_schema(tags=["rating"])
class Ballot(Endpoint):
    ability = Can.STUDY
    serializer_class = BallotSerializer

    @extend_schema(responses=RECEIVED)
    def post(self, request: Request, box_id: int) -> Response:
        """Cast an anonymous ballot. Sending it again answers 200 and changes nothing."""
        if (task := casting.find_task(self.person, box_id, [])) is None:
            raise NotFound
        filled = filled_in(task.questionnaire, self.valid_body().validated_data)
        return received(casting.cast(task, self.person, filled))

"""Questionnaires in the REST API."""

from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import Can
from accounts.api.endpoints import Endpoint
from evaluation.models import Questionnaire


class QuestionFields(serializers.Serializer[Any]):
    key = serializers.CharField()
    dimension = serializers.CharField(source="dimension_label")
    text = serializers.CharField(source="label")
    weight = serializers.CharField(allow_null=True)
    top = serializers.IntegerField()


class QuestionnaireVersion(serializers.ModelSerializer[Questionnaire]):
    questions = QuestionFields(many=True)

    class Meta:
        model = Questionnaire
        fields = ["id", "name", "version", "offers_not_applicable", "takes_comment", "questions"]


@extend_schema(tags=["rating"])
class OneQuestionnaire(Endpoint):
    ability = Can.SIGN_IN
    serializer_class = QuestionnaireVersion

    def get(self, request: Request, questionnaire_id: UUID) -> Response:
        """One version's questions."""
        return Response(self.get_serializer(get_object_or_404(Questionnaire, pk=questionnaire_id)).data)

"""The shapes of the rating API."""

from typing import Any

from django.utils import timezone
from rest_framework import serializers as s

from evaluation.answers import MAX_COMMENT_LENGTH
from evaluation.models import Party, Questionnaire, Round, Subject


class BallotTask(s.Serializer[Any]):
    id = s.IntegerField(source="box_id")
    section = s.CharField()
    course = s.CharField()
    teacher = s.CharField()
    round = s.CharField(source="round_name")
    questionnaire = s.UUIDField(source="questionnaire_id")
    deadline = s.DateTimeField()
    is_rated = s.BooleanField()
    is_skipped = s.BooleanField()


class Ballot(s.Serializer[Any]):
    answers = s.DictField(
        child=s.IntegerField(allow_null=True), help_text="By question key; null is “not applicable”."
    )
    comment = s.CharField(required=False, allow_blank=True, max_length=MAX_COMMENT_LENGTH)
    questionnaire = s.UUIDField(required=False, help_text="If given, it must still be the one in use.")


class Observation(Ballot):
    visited_on = s.DateField(default=timezone.localdate)
    strengths = s.CharField(required=False, allow_blank=True, max_length=MAX_COMMENT_LENGTH)


class Received(s.Serializer[Any]):
    is_new = s.BooleanField()


class SubjectFields(s.Serializer[Subject]):
    section = s.CharField(source="section.code")
    teacher_id = s.CharField(source="assignment.teacher.code", allow_null=True)
    party = s.ChoiceField(Party.choices, source="part.party")
    submitted = s.IntegerField()


class ObservationTask(SubjectFields):
    id = s.IntegerField()
    course = s.CharField(source="section.course.name")
    teacher = s.CharField(source="assignment.teacher.name", allow_null=True)
    round = s.CharField(source="part.round.name")
    questionnaire = s.UUIDField(source="part.questionnaire_id")
    deadline = s.DateTimeField(source="part.round.ends_at")


class SubjectProgress(SubjectFields):
    invited = s.SerializerMethodField()

    def get_invited(self, subject: Any) -> int | None:
        return subject.enrolled if subject.part.is_anonymous else None


class QuestionFields(s.Serializer[Any]):
    key = s.CharField()
    dimension = s.CharField(source="dimension_label")
    text = s.CharField(source="label")
    weight = s.CharField(allow_null=True)
    top = s.IntegerField()


class QuestionnaireVersion(s.ModelSerializer[Questionnaire]):
    questions = QuestionFields(many=True)

    class Meta:
        model = Questionnaire
        fields = ["id", "name", "version", "offers_not_applicable", "takes_comment", "questions"]


class RoundSummary(s.ModelSerializer[Round]):
    state = s.CharField()
    closes_at = s.DateTimeField(source="ends_at")

    class Meta:
        model = Round
        fields = ["id", "name", "kind", "state", "opens_at", "closes_at", "floor"]

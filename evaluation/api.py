from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import Can
from accounts.api import Endpoint
from campus import terms
from common.queries import count_of
from evaluation import answers, ballots, observations, progress, rounds, serializers
from evaluation.answers import AnswerFaults, Filled
from evaluation.models import Questionnaire, Round, Subject
from evaluation.observations import Report

RECEIVED = {201: serializers.Received, 200: serializers.Received}
RELATED = ("assignment__teacher", "section__course", "part__round")
SUBJECT_FILTERS = {
    "section": "section__code",
    "teacher_id": "assignment__teacher__code",
    "party": "part__party",
}


def _filled(questionnaire: Questionnaire, data: dict[str, Any]) -> Filled:
    """As on the page, each indicator needs an answer; null is "not applicable"."""
    try:
        if data.get("questionnaire", questionnaire.pk) != questionnaire.pk:
            raise AnswerFaults({"questionnaire": answers.questionnaire_changed()})
        if left_out := [q.key for q in questionnaire.indicators if q.key not in data["answers"]]:
            raise AnswerFaults(dict.fromkeys(left_out, answers.unanswered()))
        return answers.fill(questionnaire, data["answers"], data.get("comment", ""))
    except AnswerFaults as faults:
        raise ValidationError({key or "answers": [fault] for key, fault in faults.by_key.items()}) from None


def _received(is_new: bool) -> Response:
    return Response({"is_new": is_new}, status=201 if is_new else 200)


@extend_schema(tags=["rating"])
class Ballots(Endpoint, ListAPIView[Any]):
    """The caller's ballots in open rounds, done or not."""

    ability = Can.STUDY
    serializer_class = serializers.BallotTask

    def get_queryset(self) -> Any:
        return [] if getattr(self, "swagger_fake_view", False) else ballots.open_tasks(self.person)


@extend_schema(tags=["rating"])
class Ballot(Endpoint):
    ability = Can.STUDY
    serializer_class = serializers.Ballot

    @extend_schema(responses=RECEIVED)
    def post(self, request: Request, box_id: int) -> Response:
        """Cast an anonymous ballot. Sending it again answers 200 and changes nothing."""
        if (task := ballots.find_task(self.person, box_id, [])) is None:
            raise NotFound
        filled = _filled(task.questionnaire, self.valid_body().validated_data)
        return _received(ballots.cast(task, self.person, filled))


class NamedRating(Endpoint):
    ability = Can.OBSERVE

    def subjects(self) -> QuerySet[Subject]:
        both = observations.subjects_for(self.person) | observations.own_subjects(self.person)
        return both.select_related(*RELATED)


@extend_schema(tags=["rating"])
class Observations(NamedRating, ListAPIView[Any]):
    """What the caller may rate now as a peer, an expert, a leader or in a self-assessment."""

    serializer_class = serializers.ObservationTask
    filters = SUBJECT_FILTERS

    def get_queryset(self) -> QuerySet[Subject]:
        given = count_of(self.person.ratings.all(), "subject")
        both = observations.to_rate(self.person) | observations.while_open(
            observations.own_subjects(self.person)
        )
        return both.select_related(*RELATED).annotate(submitted=given).order_by("pk")


@extend_schema(tags=["rating"])
class Observation(NamedRating):
    serializer_class = serializers.Observation

    @extend_schema(responses=RECEIVED)
    def post(self, request: Request, subject_id: int) -> Response:
        """Record one visit. Sending the same form again answers 200 and changes nothing."""
        subject = get_object_or_404(self.subjects(), pk=subject_id)
        data, questionnaire = self.valid_body().validated_data, subject.part.questionnaire
        report = Report(
            questionnaire, _filled(questionnaire, data), data["visited_on"], data.get("strengths", "")
        )
        return _received(bool(observations.record(subject, self.person, report)))


@extend_schema(tags=["rating"])
class OneQuestionnaire(Endpoint):
    ability = Can.SIGN_IN
    serializer_class = serializers.QuestionnaireVersion

    def get(self, request: Request, questionnaire_id: UUID) -> Response:
        """One version's questions."""
        return Response(self.get_serializer(get_object_or_404(Questionnaire, pk=questionnaire_id)).data)


@extend_schema(
    tags=["rounds"], parameters=[OpenApiParameter("term", description="Default: the current term.")]
)
class Rounds(Endpoint, ListAPIView[Any]):
    """A term's rounds within the caller's scope."""

    ability = Can.SEE_PROGRESS
    serializer_class = serializers.RoundSummary
    filters = {"kind": "kind"}

    def get_queryset(self) -> QuerySet[Round]:
        term = terms.find(self.request.query_params.get("term"))
        return rounds.within(self.scope).filter(term=term).order_by("pk")


@extend_schema(tags=["rounds"])
class Progress(Endpoint, ListAPIView[Any]):
    """How many forms are in for each teacher, section and party."""

    ability = Can.SEE_PROGRESS
    serializer_class = serializers.SubjectProgress
    filters = SUBJECT_FILTERS

    def get_queryset(self) -> QuerySet[Subject]:
        round_ = get_object_or_404(rounds.within(self.scope), pk=self.kwargs["round_id"])
        subjects = Subject.objects.filter(self.scope.q("section__department"), part__round=round_)
        return progress.counted(subjects).select_related(*RELATED).order_by("pk")


urlpatterns = [
    path("ballots/", Ballots.as_view(), name="ballots"),
    path("ballots/<int:box_id>/", Ballot.as_view(), name="ballot"),
    path("observations/", Observations.as_view(), name="observations"),
    path("observations/<int:subject_id>/", Observation.as_view(), name="observation"),
    path("questionnaires/<uuid:questionnaire_id>/", OneQuestionnaire.as_view(), name="questionnaire"),
    path("rounds/", Rounds.as_view(), name="rounds"),
    path("rounds/<int:round_id>/progress/", Progress.as_view(), name="progress"),
]

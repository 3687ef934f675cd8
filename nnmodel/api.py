"""Models, trainings and predictions in the REST API."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import status
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import Can
from accounts.api import Endpoint
from campus import terms
from common.models import Job
from nnmodel import activation, cards, predictions, stored_models, training_jobs, trials, what_if
from nnmodel.models import Comparison, Prediction, StoredModel
from nnmodel.serializers import (
    AnswerSerializer,
    CardSerializer,
    ComparisonSerializer,
    NewComparisonSerializer,
    NewTrainingSerializer,
    PredictionSerializer,
    StoredModelSerializer,
    TrainingSerializer,
    VisitNextSerializer,
    WhatIfSerializer,
)


class Models(Endpoint, ListAPIView[StoredModel]):
    """Every version of every model, the newest first."""

    ability = Can.TRAIN_MODELS
    serializer_class = StoredModelSerializer
    filters = {"name": "name", "source": "source"}

    def get_queryset(self) -> QuerySet[StoredModel]:
        return stored_models.listing()


class Card(Endpoint):
    ability = Can.TRAIN_MODELS
    serializer_class = CardSerializer

    def get(self, request: Request, model_id: int) -> Response:
        """How far the model can be trusted, and which inputs matter."""
        model = get_object_or_404(StoredModel, pk=model_id)
        found = {"model": model, "card": cards.card(model), "record": trials.track_record(self.person, model)}
        return Response(self.get_serializer(found).data)


@extend_schema(request=None)
class Activation(Endpoint):
    ability = Can.TRAIN_MODELS
    serializer_class = StoredModelSerializer

    def post(self, request: Request, model_id: int) -> Response:
        """Put the model in use. A worker then brings the predictions in line."""
        model = get_object_or_404(StoredModel, pk=model_id)
        activation.activate(model, self.person)
        return Response(self.get_serializer(model).data)

    @extend_schema(responses=StoredModelSerializer)
    def delete(self, request: Request, model_id: int) -> Response:
        """Roll back to the model that this one replaced, and give that one."""
        before = activation.roll_back(get_object_or_404(StoredModel, pk=model_id), self.person)
        return Response(self.get_serializer(before).data)


class WhatIf(Endpoint):
    ability = Can.SEE_PREDICTIONS
    serializer_class = WhatIfSerializer

    @extend_schema(responses=AnswerSerializer)
    def post(self, request: Request, model_id: int) -> Response:
        """Predict for the values given. A class profile's indicators are in points. Nothing is stored."""
        model = get_object_or_404(what_if.models_for(self.person), pk=model_id)
        answer = what_if.predict(model, self.valid_body().validated_data["inputs"])
        return Response(AnswerSerializer(answer).data)


class Trainings(Endpoint):
    ability = Can.TRAIN_MODELS
    serializer_class: type[NewTrainingSerializer] = NewTrainingSerializer
    is_heavy = True

    @extend_schema(responses={status.HTTP_202_ACCEPTED: TrainingSerializer})
    def post(self, request: Request) -> Response:
        """Have a worker train a model. Follow it at the address in `Location`."""
        form = self.valid_body()
        return _accepted(
            training_jobs.start(form.origin(), form.recipes(), self.person, form.validated_data["file"])
        )


class Checks(Trainings):
    @extend_schema(responses={status.HTTP_202_ACCEPTED: TrainingSerializer})
    def post(self, request: Request) -> Response:
        """Have a worker count the usable samples, and say what it would drop. Nothing is trained."""
        form = self.valid_body()
        return _accepted(training_jobs.check(form.origin(), form.recipes(), form.validated_data["file"]))


class Comparisons(Trainings):
    serializer_class = NewComparisonSerializer

    @extend_schema(responses={status.HTTP_202_ACCEPTED: ComparisonSerializer})
    def post(self, request: Request) -> Response:
        """Have the workers train several networks on the same samples and folds. None goes into use."""
        return super().post(request)


class OneComparison(Endpoint):
    ability = Can.TRAIN_MODELS
    serializer_class = ComparisonSerializer

    def get(self, request: Request, comparison_id: int) -> Response:
        """The progress of each training in a comparison."""
        return Response(self.get_serializer(get_object_or_404(Comparison, pk=comparison_id)).data)


class Training(Endpoint):
    ability = Can.TRAIN_MODELS
    serializer_class = TrainingSerializer

    def get(self, request: Request, job_id: int) -> Response:
        """A training's or a check's progress. Once it is `done`, its model and any predictions are stored."""
        return Response(self.get_serializer(get_object_or_404(training_jobs.trainings(), pk=job_id)).data)

    @extend_schema(responses=TrainingSerializer)
    def delete(self, request: Request, job_id: int) -> Response:
        """Cancel it."""
        training_jobs.cancel(get_object_or_404(training_jobs.trainings(), pk=job_id), self.person)
        return self.get(request, job_id)


@extend_schema(parameters=[OpenApiParameter("term", description="By default, the current term.")])
class Predictions(Endpoint, ListAPIView[Prediction]):
    """A term's predictions within the caller's scope, the lowest first, without the caller's own teaching."""

    ability = Can.SEE_PREDICTIONS
    serializer_class: type[PredictionSerializer] = PredictionSerializer
    filters = {"section": "assignment__section__code", "teacher_id": "assignment__teacher__code"}

    def get_queryset(self) -> QuerySet[Prediction]:
        return predictions.visible_to(self.person, terms.find(self.request.query_params.get("term")))


class VisitNext(Predictions):
    """The classes that no expert has rated and one should, the most pressing first."""

    serializer_class = VisitNextSerializer

    def get_queryset(self) -> QuerySet[Prediction]:
        return predictions.visit_next(self.person, terms.find(self.request.query_params.get("term")))


def _accepted(started: Job | Comparison) -> Response:
    if isinstance(started, Job):
        route, body = "api:training", TrainingSerializer(started).data
    else:
        route, body = "api:model-comparison", ComparisonSerializer(started).data
    return Response(body, status.HTTP_202_ACCEPTED, headers={"Location": reverse(route, args=[started.pk])})


urlpatterns = [
    path("models/", Models.as_view(), name="models"),
    path("models/<int:model_id>/card/", Card.as_view(), name="model-card"),
    path("models/<int:model_id>/activation/", Activation.as_view(), name="model-activation"),
    path("models/<int:model_id>/predict/", WhatIf.as_view(), name="what-if"),
    path("models/checks/", Checks.as_view(), name="sample-checks"),
    path("models/trainings/", Trainings.as_view(), name="trainings"),
    path("models/trainings/<int:job_id>/", Training.as_view(), name="training"),
    path("models/comparisons/", Comparisons.as_view(), name="model-comparisons"),
    path("models/comparisons/<int:comparison_id>/", OneComparison.as_view(), name="model-comparison"),
    path("predictions/", Predictions.as_view(), name="predictions"),
    path("predictions/visit-next/", VisitNext.as_view(), name="visit-next"),
]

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
from nnmodel import predictions, stored_models, training_jobs
from nnmodel.models import Prediction, StoredModel
from nnmodel.serializers import (
    NewTrainingSerializer,
    PredictionSerializer,
    StoredModelSerializer,
    TrainingSerializer,
)
from nnmodel.training import Recipe


class Models(Endpoint, ListAPIView[StoredModel]):
    """Every version of every model, the newest first."""

    ability = Can.TRAIN_MODELS
    serializer_class = StoredModelSerializer

    def get_queryset(self) -> QuerySet[StoredModel]:
        return stored_models.listing()


class Trainings(Endpoint):
    ability = Can.TRAIN_MODELS
    serializer_class = NewTrainingSerializer

    @extend_schema(responses={status.HTTP_202_ACCEPTED: TrainingSerializer})
    def post(self, request: Request) -> Response:
        """Have a worker train a class profile model. Follow it at the address in `Location`."""
        form = self.get_serializer(data=request.data)
        form.is_valid(raise_exception=True)
        fields = dict(form.validated_data)
        term = fields.pop("term")
        job = training_jobs.start(terms.find(term) if term else None, Recipe(**fields), self.person)
        headers = {"Location": reverse("api:training", args=[job.pk])}
        return Response(TrainingSerializer(job).data, status.HTTP_202_ACCEPTED, headers=headers)


class Training(Endpoint):
    ability = Can.TRAIN_MODELS
    serializer_class = TrainingSerializer

    def get(self, request: Request, job_id: int) -> Response:
        """A training's progress. Once it is `done`, its model and that model's predictions are stored."""
        return Response(self.get_serializer(get_object_or_404(training_jobs.trainings(), pk=job_id)).data)


@extend_schema(parameters=[OpenApiParameter("term", description="By default, the current term.")])
class Predictions(Endpoint, ListAPIView[Prediction]):
    """A term's predictions within the caller's scope, the lowest first, without the caller's own teaching."""

    ability = Can.SEE_PREDICTIONS
    serializer_class = PredictionSerializer

    def get_queryset(self) -> QuerySet[Prediction]:
        return predictions.visible_to(self.person, terms.find(self.request.query_params.get("term")))


urlpatterns = [
    path("models/", Models.as_view(), name="models"),
    path("models/trainings/", Trainings.as_view(), name="trainings"),
    path("models/trainings/<int:job_id>/", Training.as_view(), name="training"),
    path("predictions/", Predictions.as_view(), name="predictions"),
]

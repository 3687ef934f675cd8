from django.urls import path

from nnmodel.views import models, predictions, trainings

urlpatterns = [
    path("models/", models.list_models, name="models"),
    path("models/<int:model_id>/", models.show_model, name="model"),
    path("models/trainings/<int:job_id>/", trainings.show_training, name="training"),
    path("predictions/", predictions.list_predictions, name="predictions"),
]

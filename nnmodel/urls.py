from django.urls import path

from nnmodel.views import cards, grades, models, predictions, studies, trainings, what_if

urlpatterns = [
    path("models/", models.list_models, name="models"),
    path("models/new/", trainings.new_training, name="new-training"),
    path("models/<int:model_id>/", cards.show_model, name="model"),
    path("models/<int:model_id>/later/", cards.list_later_trials, name="later-trials"),
    path("models/<int:model_id>/studies/", studies.show_studies, name="model-studies"),
    path("models/<int:model_id>/activate/", models.activate, name="activate-model"),
    path("models/<int:model_id>/roll-back/", models.roll_back, name="roll-back-model"),
    path("models/<int:model_id>/decline/", models.decline, name="decline-model"),
    path("models/trainings/<int:job_id>/", trainings.show_training, name="training"),
    path("models/trainings/<int:job_id>/start/", trainings.start_checked, name="start-checked"),
    path("models/trainings/<int:job_id>/cancel/", trainings.cancel, name="cancel-training"),
    path("models/comparisons/<int:comparison_id>/", trainings.show_comparison, name="model-comparison"),
    path("predictions/", predictions.list_predictions, name="predictions"),
    path("predictions/visit-next/", predictions.list_visit_next, name="visit-next"),
    path("predictions/grades/", grades.list_grades, name="grades"),
    path("predictions/what-if/<int:model_id>/", what_if.show_what_if, name="what-if"),
]

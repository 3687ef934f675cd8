from django.urls import path

from monitoring.surveys import views

urlpatterns = [
    path("survey-results/", views.list_results, name="all-survey-results"),
    path("survey-results/outside-voices/", views.show_outside_voices, name="outside-voices"),
    path("survey-results/<slug:key>/", views.list_results, name="survey-results"),
    path("survey-results/<slug:key>/train/", views.train, name="train-on-survey"),
    path("survey-results/<slug:key>/<int:subject_id>/", views.show_result, name="survey-result"),
]

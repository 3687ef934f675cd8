from django.urls import path

from evaluation.surveys import answer_views, link_views, views

urlpatterns = [
    path("surveys/", views.list_surveys, name="surveys"),
    path("surveys/new/", views.new_survey, name="new-survey"),
    path("surveys/<int:round_id>/", views.show_survey, name="survey"),
    path("surveys/<int:round_id>/delete/", views.delete_survey, name="delete-survey"),
    path("surveys/links/<int:subject_id>/", link_views.issue_links, name="survey-links"),
    path("surveys/links/<int:subject_id>/withdraw/", link_views.withdraw_links, name="withdraw-links"),
    path("answer/<int:box_id>/", answer_views.answer_survey, name="answer-survey"),
    path("voice/", answer_views.answer_by_link, name="voice"),
    path("voice/thanks/", answer_views.thanks, name="voice-thanks"),
]

from django.urls import path

from evaluation.views import survey_answers, survey_links, surveys

urlpatterns = [
    path("surveys/", surveys.list_surveys, name="surveys"),
    path("surveys/new/", surveys.new_survey, name="new-survey"),
    path("surveys/<int:round_id>/", surveys.show_survey, name="survey"),
    path("surveys/<int:round_id>/delete/", surveys.delete_survey, name="delete-survey"),
    path("surveys/links/<int:subject_id>/", survey_links.issue_links, name="survey-links"),
    path("surveys/links/<int:subject_id>/withdraw/", survey_links.withdraw_links, name="withdraw-links"),
    path("answer/<int:box_id>/", survey_answers.answer_survey, name="answer-survey"),
    path("voice/", survey_answers.answer_by_link, name="voice"),
    path("voice/thanks/", survey_answers.thanks, name="voice-thanks"),
]

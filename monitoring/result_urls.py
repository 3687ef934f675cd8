from django.urls import path

from monitoring.views import dashboard, teacher

urlpatterns = [
    path("results/", dashboard.dashboard, name="dashboard"),
    path("results/teachers/<int:teacher_id>/", teacher.teacher_result, name="teacher-result"),
    path("results/section-scores.xlsx", dashboard.download_section_scores, name="download-section-scores"),
    path("my/results/", teacher.my_results, name="my-results"),
]

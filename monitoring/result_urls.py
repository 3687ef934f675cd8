from django.urls import path

from monitoring.views import corrections, dashboard, rating_quality, teacher, year

urlpatterns = [
    path("results/", dashboard.dashboard, name="dashboard"),
    path("results/teachers/<int:teacher_id>/", teacher.teacher_result, name="teacher-result"),
    path("results/section-scores.xlsx", dashboard.download_section_scores, name="download-section-scores"),
    path("results/changes/", corrections.list_changes, name="result-changes"),
    path("results/quality/", rating_quality.show_quality, name="rating-quality"),
    path("results/year/", year.year_results, name="year-results"),
    path("my/results/", teacher.my_results, name="my-results"),
]

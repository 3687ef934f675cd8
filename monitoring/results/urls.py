from django.urls import path

from monitoring.results.views import (
    corrections,
    dashboard,
    rating_quality,
    reports,
    rows,
    searching,
    teacher,
    year,
)

urlpatterns = [
    path("results/", dashboard.dashboard, name="dashboard"),
    path("results/teachers/<int:teacher_id>/", teacher.teacher_result, name="teacher-result"),
    path("results/teachers/<int:teacher_id>/report/", reports.teacher_report, name="teacher-report"),
    path("results/teachers/<int:teacher_id>/record/", reports.teacher_record, name="teacher-record"),
    path("results/teachers/reports/", reports.department_teachers_reports, name="teachers-reports"),
    path("results/report/", reports.quality_report, name="quality-report"),
    path("results/dimensions/", rows.list_dimensions, name="result-dimensions"),
    path("results/classes/", rows.list_classes, name="result-classes"),
    path("results/classes/<int:assignment_id>/", teacher.class_result, name="class-result"),
    path("blended/", rows.list_blended_classes, name="blended"),
    path("results/search/", searching.find, name="search"),
    path("results/section-scores.xlsx", dashboard.download_section_scores, name="download-section-scores"),
    path("results/changes/", corrections.list_changes, name="result-changes"),
    path("results/quality/", rating_quality.show_quality, name="rating-quality"),
    path("results/year/", year.year_results, name="year-results"),
    path("my/results/", teacher.my_results, name="my-results"),
]

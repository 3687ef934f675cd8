from django.urls import path

from scoring.views import decisions, marks, publishing, rules

urlpatterns = [
    path("rules/", rules.edit_rules, name="rules"),
    path("rules/preview/", rules.preview_rules, name="preview-rules"),
    path("rules/versions/", rules.list_versions, name="rule-versions"),
    path("rules/<int:version>.toml", rules.download_rules, name="download-rules"),
    path("marks/", marks.list_sheets, name="mark-sheets"),
    path("marks/close/", marks.close_sheets, name="close-mark-sheets"),
    path("marks/<int:section_id>/", marks.show_sheet, name="mark-sheet"),
    path("marks/<int:section_id>/close/", marks.close_sheet, name="close-mark-sheet"),
    path("results/compute/", publishing.compute, name="compute"),
    path("results/check-draft/", publishing.check_draft, name="check-draft"),
    path("results/publish/", publishing.publish, name="publish"),
    path("results/use-current-rules/", publishing.use_current_rules, name="use-current-rules"),
    path("results/use-published-rules/", publishing.use_published_rules, name="use-published-rules"),
    path("results/decisions/", decisions.list_decisions, name="decisions"),
    path("results/decisions/<int:teacher_id>/", decisions.decide, name="decide"),
]

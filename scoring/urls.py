from django.urls import include, path

from scoring.views import decisions, publishing, rules

urlpatterns = [
    path("rules/", rules.edit_rules, name="rules"),
    path("rules/preview/", rules.preview_rules, name="preview-rules"),
    path("rules/versions/", rules.list_versions, name="rule-versions"),
    path("rules/<int:version>.toml", rules.download_rules, name="download-rules"),
    path("", include("scoring.mark_urls")),
    path("results/compute/", publishing.compute, name="compute"),
    path("results/check-draft/", publishing.check_draft, name="check-draft"),
    path("results/publish/", publishing.publish, name="publish"),
    path("results/use-current-rules/", publishing.use_current_rules, name="use-current-rules"),
    path("results/decisions/", decisions.list_decisions, name="decisions"),
    path("results/decisions/<int:teacher_id>/", decisions.decide, name="decide"),
]

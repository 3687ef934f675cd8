from django.urls import include, path

from scoring.views import publishing, rules

urlpatterns = [
    path("rules/", rules.edit_rules, name="rules"),
    path("rules/<int:version>.toml", rules.download_rules, name="download-rules"),
    path("", include("scoring.mark_urls")),
    path("results/compute/", publishing.compute, name="compute"),
    path("results/publish/", publishing.publish, name="publish"),
    path("results/use-current-rules/", publishing.use_current_rules, name="use-current-rules"),
]

from django.urls import include, path

from monitoring.views import formative, home

urlpatterns = [
    path("", home.home, name="home"),
    path("notices/<int:newest_id>/read/", home.dismiss_notices, name="dismiss-notices"),
    path("my/feedback/<int:round_id>/", formative.formative_feedback, name="feedback"),
    path("", include("monitoring.result_urls")),
]

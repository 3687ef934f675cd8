from django.urls import include, path

from monitoring.results.views import formative
from monitoring.views import home, inbox, marks

urlpatterns = [
    path("", home.home, name="home"),
    path("notices/", inbox.inbox, name="inbox"),
    path("notices/<int:notice_id>/", inbox.open_notice, name="open-notice"),
    path("notices/<int:newest_id>/read/", inbox.dismiss_notices, name="dismiss-notices"),
    path("my/feedback/<int:round_id>/", formative.round_feedback, name="feedback"),
    path("my/feedback/", formative.my_feedback, name="my-feedback"),
    path("my/marks/", marks.my_marks, name="my-marks"),
    path("marks/<int:section_id>/enter/", marks.enter_marks, name="enter-marks"),
    path("rounds/parts/<int:part_id>/", formative.part_results, name="part-results"),
    path("", include("monitoring.results.urls")),
    path("", include("monitoring.follow_up.urls")),
]

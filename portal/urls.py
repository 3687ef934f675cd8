"""The addresses of the home page and the inbox."""

from django.urls import path

from portal import home, inbox

urlpatterns = [
    path("", home.home, name="home"),
    path("notices/", inbox.inbox, name="inbox"),
    path("notices/<int:notice_id>/", inbox.open_notice, name="open-notice"),
    path("notices/<int:newest_id>/read/", inbox.dismiss_notices, name="dismiss-notices"),
]

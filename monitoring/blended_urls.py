from django.urls import path

from monitoring.views import blended

urlpatterns = [
    path("blended/", blended.list_classes, name="blended"),
    path("blended/<int:assignment_id>/", blended.show_class, name="blended-class"),
]

from django.urls import path

from imports import views

urlpatterns = [
    path("imports/", views.import_page, name="imports"),
    path("imports/templates/<slug:kind>/", views.download_template, name="import-template"),
]

from django.urls import path

from imports.uploads import review_views, upload_views

urlpatterns = [
    path("imports/", upload_views.import_page, name="imports"),
    path("imports/marks/", upload_views.import_marks, name="import-marks"),
    path("imports/templates/<slug:kind>/", upload_views.download_template, name="import-template"),
    path("imports/<int:pending_id>/", review_views.review, name="import-review"),
    path("imports/<int:pending_id>/faults/", review_views.download_faults, name="import-faults"),
]

from django.urls import path

from imports.views import reviewing, uploading

urlpatterns = [
    path("imports/", uploading.import_page, name="imports"),
    path("imports/marks/", uploading.import_marks, name="import-marks"),
    path("imports/templates/<slug:kind>/", uploading.download_template, name="import-template"),
    path("imports/<int:pending_id>/", reviewing.review, name="import-review"),
    path("imports/<int:pending_id>/faults/", reviewing.download_faults, name="import-faults"),
]

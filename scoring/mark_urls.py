from django.urls import path

from scoring.views import marks

urlpatterns = [
    path("marks/", marks.list_sheets, name="mark-sheets"),
    path("marks/close/", marks.close_sheets, name="close-mark-sheets"),
    path("marks/<int:section_id>/", marks.show_sheet, name="mark-sheet"),
    path("marks/<int:section_id>/close/", marks.close_sheet, name="close-mark-sheet"),
]

from django.urls import path

from campus.views import catalogue, sections

urlpatterns = [
    path("timetable/", sections.list_sections, name="sections"),
    path("timetable/sections/new/", sections.new_section, name="new-section"),
    path("timetable/sections/<int:section_id>/", sections.show_section, name="section"),
    path("timetable/sections/<int:section_id>/edit/", sections.edit_section, name="edit-section"),
    path("timetable/sections/<int:section_id>/students/", sections.add_students, name="add-students"),
    path("timetable/assignments/<int:assignment_id>/end/", sections.end_assignment, name="end-assignment"),
]
for kind in catalogue.LISTINGS:
    urlpatterns += [
        path(f"timetable/{kind}/", catalogue.list_records, {"kind": kind}, name=kind),
        path(f"timetable/{kind}/new/", catalogue.edit_record, {"kind": kind}, name=f"new-{kind}"),
        path(
            f"timetable/{kind}/<int:record_id>/", catalogue.edit_record, {"kind": kind}, name=f"edit-{kind}"
        ),
    ]

from django.urls import path

from campus.views import catalogue, clubs, sections

urlpatterns = [
    path("timetable/", sections.list_sections, name="sections"),
    path("timetable/sections/new/", sections.new_section, name="new-section"),
    path("timetable/sections/<int:section_id>/", sections.show_section, name="section"),
    path("timetable/sections/<int:section_id>/edit/", sections.edit_section, name="edit-section"),
    path("timetable/sections/<int:section_id>/students/", sections.add_students, name="add-students"),
    path("timetable/assignments/<int:assignment_id>/end/", sections.end_assignment, name="end-assignment"),
    path("clubs/", clubs.list_clubs, name="clubs"),
    path("clubs/new/", clubs.edit_club, name="new-club"),
    path("clubs/<int:club_id>/", clubs.show_club, name="club"),
    path("clubs/<int:club_id>/edit/", clubs.edit_club, name="edit-club"),
    path("clubs/<int:club_id>/members/", clubs.add_members, name="add-members"),
]
for kind in catalogue.LISTINGS:
    urlpatterns += [
        path(f"timetable/{kind}/", catalogue.list_records, {"kind": kind}, name=kind),
        path(f"timetable/{kind}/new/", catalogue.edit_record, {"kind": kind}, name=f"new-{kind}"),
        path(
            f"timetable/{kind}/<int:record_id>/", catalogue.edit_record, {"kind": kind}, name=f"edit-{kind}"
        ),
    ]

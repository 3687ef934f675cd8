"""Platform figures, for tests/pingjiao/test_routes.py."""

from campus.models import Measure

PARAMETERS = {"teachers-reports?department": "Department"}


def add_to(college):
    section = college.assignment.section
    Measure.objects.create(section=section, name=section.room, value=1)

"""Django's own message for a name in use would name the model in English."""

import re

import pytest
from django.utils import translation

from accounts.people.forms import PersonForm
from campus.catalogue.views import CourseForm, DepartmentForm, ProgrammeForm, TermForm
from campus.clubs.views import ClubForm

pytestmark = pytest.mark.django_db
DATA = {"code": "2025-2026-1", "name": "护理", "kind": "staff", "starts_on": "2025-09-01"}


@pytest.mark.parametrize("kind", [TermForm, DepartmentForm, CourseForm, ProgrammeForm, ClubForm, PersonForm])
def test_a_code_or_name_in_use_is_refused_in_chinese(kind):
    data = DATA | {"department": DepartmentForm({"name": "医学院"}).save().pk}

    def form():
        if kind is PersonForm:
            return PersonForm(data, None, manages_accounts=True)
        return kind(data)

    form().save()
    with translation.override("zh-hans"):
        [[error]] = form().errors.values()
        assert re.findall("[A-Za-z]+", error) == []

"""Django's own message for a name in use would name the model in English."""

import re

import pytest
from django.utils import translation

from accounts.people.forms import PersonForm
from campus.catalogue import forms

pytestmark = pytest.mark.django_db
DATA = {"code": "2025-2026-1", "name": "护理", "kind": "staff", "starts_on": "2025-09-01"}


@pytest.mark.parametrize("kind", ["Term", "Department", "Course", "Programme", "Club", "Person"])
def test_a_code_or_name_in_use_is_refused_in_chinese(kind):
    data = DATA | {"department": forms.DepartmentForm({"name": "医学院"}).save().pk}

    def form():
        if kind == "Person":
            return PersonForm(data, None, manages_accounts=True)
        return getattr(forms, f"{kind}Form")(data)

    form().save()
    with translation.override("zh-hans"):
        [[error]] = form().errors.values()
        assert re.findall("[A-Za-z]+", error) == []

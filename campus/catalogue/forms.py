"""The forms for terms, departments, courses and programmes."""

from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.models import Department
from campus import terms
from campus.models import Course, Programme, Term
from common.form_guards.stale import EditGuard
from common.forms import DayField

IN_USE = _("That code or name is already in use.")


class TermForm(EditGuard, forms.ModelForm[Term]):
    class Meta:
        model = Term
        fields = ["code", "starts_on"]
        error_messages = {"code": {"unique": IN_USE}}
        field_classes = {"starts_on": DayField}
        help_texts = {
            "code": _("Such as 2025-2026-1."),
            "starts_on": _("The term that starts last is the current one."),
        }

    def clean_code(self) -> str:
        return terms.spell(self.cleaned_data["code"])[0]


class DepartmentForm(EditGuard, forms.ModelForm[Department]):
    class Meta:
        model = Department
        fields = ["name"]
        error_messages = {"name": {"unique": IN_USE}}


class CourseForm(EditGuard, forms.ModelForm[Course]):
    class Meta:
        model = Course
        fields = ["code", "name"]
        error_messages = {"code": {"unique": IN_USE}}


class ProgrammeForm(EditGuard, forms.ModelForm[Programme]):
    class Meta:
        model = Programme
        fields = ["name", "department"]
        error_messages = {"name": {"unique": IN_USE}}

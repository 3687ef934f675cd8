import re
import unicodedata
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.access import Scope
from accounts.forms import PersonField, hint_at
from accounts.models import Department, Person, RoleName
from campus import terms
from campus.models import Club, Course, Programme, Section, Term
from common.forms import ChoiceHints, DayField

MOST_AT_ONCE = 500


class TermForm(forms.ModelForm[Term]):
    class Meta:
        model = Term
        fields = ["code", "starts_on"]
        field_classes = {"starts_on": DayField}
        help_texts = {
            "code": _("Such as 2025-2026-1."),
            "starts_on": _("The term that starts last is the current one."),
        }

    def clean_code(self) -> str:
        return terms.spell(self.cleaned_data["code"])[0]


class DepartmentForm(forms.ModelForm[Department]):
    class Meta:
        model = Department
        fields = ["name"]


class CourseForm(forms.ModelForm[Course]):
    class Meta:
        model = Course
        fields = ["code", "name"]


class ProgrammeForm(forms.ModelForm[Programme]):
    class Meta:
        model = Programme
        fields = ["name", "department"]


class ClubForm(forms.ModelForm[Club]):
    class Meta:
        model = Club
        fields = ["name", "department", "is_active"]
        help_texts = {
            "department": _(
                "Its leaders see the club's results. Leave it empty for a club of the whole college."
            )
        }


class CourseField(forms.ModelChoiceField[Course]):
    def label_from_instance(self, course: Course) -> str:
        return f"{course.code} {course.name}"


class SectionForm(forms.ModelForm[Section]):
    course = CourseField(Course.objects.order_by("code"), label=_("Course"))

    class Meta:
        model = Section
        fields = ["code", "course", "department", "course_type", "schedule", "room"]
        widgets = {"course_type": ChoiceHints}

    def __init__(self, data: Any, instance: Section, scope: Scope) -> None:
        super().__init__(data, instance=instance)
        self.fields["department"].queryset = Department.objects.filter(scope.q("pk"))  # type: ignore[attr-defined]
        self.fields["course_type"].widget.hints = [(name, "") for name in terms.course_types(instance.term)]


class TeacherForm(forms.Form):
    teacher = PersonField(label=_("Teacher"))

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        teachers = Person.objects.filter(is_active=True, roles__name=RoleName.TEACHER).distinct()
        hint_at(self.fields["teacher"], teachers)


class StudentsForm(forms.Form):
    students = forms.CharField(
        label=_("Students' IDs"),
        help_text=_(
            "One or more, on separate lines or with spaces between. A new person must be added under People first."
        ),
        widget=forms.Textarea({"rows": 5}),
    )

    def clean_students(self) -> list[Person]:
        codes = dict.fromkeys(
            re.findall(r"[^\s,;、]+", unicodedata.normalize("NFKC", self.cleaned_data["students"]))
        )
        if len(codes) > MOST_AT_ONCE:
            raise forms.ValidationError(
                _("For more than %(limit)d students, import a roster.") % {"limit": MOST_AT_ONCE}
            )
        found = Person.objects.filter(is_active=True).in_bulk(list(codes), field_name="code")
        if unknown := [code for code in codes if code not in found]:
            raise forms.ValidationError(_("No active person has the ID %(id)s.") % {"id": ", ".join(unknown)})
        return list(found.values())

"""Forms for visits, quotas and applications for review."""

from datetime import date

from django import forms
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.access import Scope
from accounts.models import Department
from accounts.people.forms import PersonField, hint_at
from common.form_guards.stale import EditGuard
from common.forms import DayField
from evaluation.models import OBSERVERS, Party, Visit
from evaluation.observations import visits


class ObserverForm(forms.Form):
    """Who visits, and when."""

    party = forms.ChoiceField(
        label=_("Kind of visit"), choices=[(party, party.label) for party in OBSERVERS], initial=Party.EXPERT
    )
    observer = PersonField(label=_("Observer"))
    day = DayField(
        label=_("Date"), required=False, help_text=_("Leave it empty to let the observer choose the lesson.")
    )


class VisitForm(EditGuard, ObserverForm, forms.ModelForm[Visit]):
    class Meta:
        model = Visit
        fields = ["party", "observer", "day", "period", "room"]
        labels = {"period": _("Period"), "room": _("Room")}

    def __init__(self, data: QueryDict | None, instance: Visit) -> None:
        super().__init__(data, instance=instance)
        anyone = visits.observers(*OBSERVERS).exclude(pk=instance.assignment.teacher_id)
        hint_at(self.fields["observer"], anyone)

    def clean_day(self) -> date | None:
        day: date | None = self.cleaned_data["day"]
        if day and day != self.instance.day and day < timezone.localdate():
            raise forms.ValidationError(_("That day has passed. Choose today or a later one."))
        return day


class PeersForm(forms.Form):
    department = forms.ModelChoiceField(
        Department.objects.none(), label=_("Department"), empty_label=_("Choose one")
    )
    each = forms.IntegerField(label=_("Peers to visit each teacher"), min_value=1, max_value=5, initial=1)

    def __init__(self, data: QueryDict | None, scope: Scope) -> None:
        super().__init__(data)
        self.fields["department"].queryset = Department.objects.filter(scope.q("pk"))  # type: ignore[attr-defined]


class QuotaForm(EditGuard, forms.Form):
    def __init__(self, data: QueryDict | None, quotas: dict[str, int]) -> None:
        super().__init__(data)
        for party in OBSERVERS:
            self.fields[party.value] = forms.IntegerField(
                label=party.label, min_value=0, max_value=500, initial=quotas.get(party, 0)
            )


class ApplicationForm(forms.Form):
    note = forms.CharField(
        label=_("Note to the office (optional)"),
        help_text=_("Such as which lessons would suit, or what you would like observers to look at."),
        required=False,
        max_length=1000,
        widget=forms.Textarea({"rows": 3}),
    )


class DecisionForm(forms.Form):
    answer = forms.CharField(
        label=_("Answer to the teacher"), required=False, max_length=1000, widget=forms.Textarea({"rows": 3})
    )

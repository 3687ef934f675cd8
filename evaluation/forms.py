from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.access import Scope
from accounts.models import Department
from common.forms import MomentField
from evaluation import questionnaires
from evaluation.models import LOWEST_FLOOR, Party, Questionnaire, Round

RATING_PARTIES = (Party.STUDENT, Party.PEER, Party.EXPERT, Party.LEADER)


class RoundForm(forms.ModelForm[Round]):
    floor = forms.IntegerField(
        label=_("Fewest ballots to show"),
        help_text=_(
            "A class with fewer student ballots is withheld from every figure, to keep its students anonymous."
        ),
        min_value=LOWEST_FLOOR,
        max_value=100,
    )

    class Meta:
        model = Round
        fields = ["name", "kind", "department", "closes_at", "floor"]
        field_classes = {"closes_at": MomentField}

    def __init__(self, data: Any, instance: Round, scope: Scope) -> None:
        super().__init__(data, instance=instance)
        self.fields["department"] = forms.ModelChoiceField(
            Department.objects.filter(scope.q("pk")),
            label=_("Sections of"),
            required=not scope.college,
            empty_label=_("Whole college") if scope.college else None,
        )
        offered = questionnaires.latest_versions()
        chosen = dict(instance.parts.values_list("party", "questionnaire__name")) if instance.pk else None
        for party in RATING_PARTIES:
            self.fields[party] = forms.ModelChoiceField(
                offered, label=party.label, required=False, empty_label=_("Not taking part")
            )
            self.initial[party] = (
                offered if chosen is None else offered.filter(name=chosen.get(party))
            ).first()

    def questionnaire_by_party(self) -> dict[str, Questionnaire]:
        return {party: self.cleaned_data[party] for party in RATING_PARTIES if self.cleaned_data[party]}

    def settings(self) -> list[forms.BoundField]:
        return [self[name] for name in self.Meta.fields]

    def parties(self) -> list[forms.BoundField]:
        return [self[party] for party in RATING_PARTIES]


class DeadlineForm(forms.Form):
    closes_at = MomentField(label=_("New closing time"))

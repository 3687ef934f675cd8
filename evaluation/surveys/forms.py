"""Forms that set a survey up and issue its links."""

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from accounts.access import Scope
from campus.models import Term
from common.forms import MomentField, offer_choices
from evaluation.models import Round
from evaluation.rounds.forms import WindowForm
from evaluation.surveys.kinds import KINDS, SECTIONS

MOST_LINKS = 200  # At one time: each QR code takes a while to draw.


class SurveyForm(WindowForm):
    survey = forms.ChoiceField(label=_("Kind"), widget=forms.RadioSelect)
    held_in = forms.ModelChoiceField(
        Term.objects.reverse(),
        label=_("Term"),
        help_text=_("Results are listed under this term's academic year."),
        empty_label=None,
    )
    section_code = forms.CharField(
        label=_("Only this section"),
        help_text=_("A section's code, to ask one class about its learning state. Usually it stays empty."),
        required=False,
    )
    field_order = ["survey", "name", "held_in", "department", "section_code"]

    class Meta(WindowForm.Meta):
        fields = ["survey", "name", "held_in", "department", "planned_for", "closes_at", "floor"]

    def __init__(self, data: QueryDict | None, instance: Round, scope: Scope) -> None:
        super().__init__(data, instance, scope)
        self.scope = scope
        offer_choices(self.fields["survey"], [(kind.key, kind.label) for kind in KINDS.values()])
        self.fields["department"].label = _("Department")
        self.fields["planned_for"].help_text = _("Leave it empty to open the survey now.")
        self.fields["floor"].help_text = _("With fewer forms, a class, club or programme shows no figures.")

    def clean(self) -> None:
        super().clean()
        if self.errors or not (code := self.cleaned_data["section_code"]):
            return
        sections = self.cleaned_data["held_in"].sections.filter(self.scope.q("department"))
        if KINDS[self.cleaned_data["survey"]].about is not SECTIONS:
            self.add_error("section_code", _("This kind of survey is not about sections."))
        elif section := sections.filter(code=code).first():
            self.instance.section, self.cleaned_data["department"] = section, section.department
        else:
            self.add_error("section_code", _("That term has no such section."))


class LinksForm(forms.Form):
    count = forms.IntegerField(
        label=_("How many links"),
        help_text=_("One for each person. You can make more later."),
        min_value=1,
        max_value=MOST_LINKS,
    )
    expires_at = MomentField(label=_("They expire"))

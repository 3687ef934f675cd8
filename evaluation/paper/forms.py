"""The form into which a paper form is typed."""

import uuid

from django import forms
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.people.forms import PersonField, hint_at
from common.errors import Refusal
from common.forms import DayField
from evaluation.models import Party, Questionnaire, Rating
from evaluation.observations import visits
from evaluation.paper import entry
from evaluation.questionnaires import answers, rating_form
from evaluation.questionnaires.answers import FilledForm


class TypedForm(forms.Form):
    """A paper form on one line. Enter in its last field saves it, and the next form is ready."""

    questionnaire = forms.CharField(widget=forms.HiddenInput)
    token = forms.UUIDField(widget=forms.HiddenInput, initial=uuid.uuid4)
    rater = PersonField(label=_("Observer"))
    visited_on = DayField(label=_("Date of the visit"), initial=timezone.localdate)
    line = forms.CharField(label=_("Answers, in order"), max_length=500)

    def __init__(
        self, data: QueryDict | None, questionnaire: Questionnaire, party: str, dispute: Rating | None = None
    ) -> None:
        super().__init__(data, initial={"questionnaire": questionnaire.pk})
        self.version = questionnaire
        if party == Party.STUDENT:
            del self.fields["rater"], self.fields["visited_on"]
        else:
            hint_at(self.fields["rater"], visits.observers(party))
        if dispute:
            kept = {name: getattr(dispute, name) for name in ("visited_on", "strengths", "comment")}
            self.initial.update(kept, rater=dispute.rater.code)
            if not dispute.rater.is_active:  # The field would refuse them.
                del self.fields["rater"]
        self.fields["line" if dispute or party == Party.STUDENT else "rater"].widget.attrs["autofocus"] = True
        line, is_one_key = self.fields["line"], entry.is_one_key_each(questionnaire)
        line.widget.attrs |= {
            "autocomplete": "off",
            "inputmode": "numeric",
            "data-one-key": "yes" if is_one_key else "",
        }
        line.help_text = (
            _("One digit for each question, and 0 for a blank or “not applicable”.")
            if is_one_key
            else _("Numbers with spaces between, and 0 for a blank or “not applicable”.")
        )
        for key, label in rating_form.text_fields(questionnaire, party):
            self.fields[key] = forms.CharField(
                label=label, required=False, max_length=answers.MAX_COMMENT_LENGTH
            )

    def renew(self, field: str, value: object) -> None:
        """Change a hidden field for the next try, keeping what was typed."""
        self.data = {**dict(self.data.items()), field: value}

    def filled(self) -> FilledForm:
        if self.cleaned_data["questionnaire"] != str(self.version.pk):
            self.renew("questionnaire", self.version.pk)
            raise Refusal(answers.questionnaire_changed())
        return entry.read_line(self.version, self.cleaned_data["line"], self.cleaned_data.get("comment", ""))

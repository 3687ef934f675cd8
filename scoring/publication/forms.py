"""The form that publishes a term."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from scoring.rules.forms import ReasonForm


class PublishForm(ReasonForm):
    reviewed = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: Any, *, reviewed: str, is_correction: bool) -> None:
        super().__init__(data, initial={"reviewed": reviewed})
        if is_correction:
            self.fields["reason"].help_text = _(
                "Only the college's office reads this, and the teacher whose appeal it answers."
            )
        else:
            del self.fields["reason"]

"""The fields and forms that several kinds of case use."""

from django import forms
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

LONGEST_TEXT = 2000


def text_field(
    label: StrOrPromise, help_text: StrOrPromise = "", *, required: bool = True, rows: int = 4
) -> forms.CharField:
    widget = forms.Textarea({"rows": rows})
    return forms.CharField(
        label=label, help_text=help_text, required=required, max_length=LONGEST_TEXT, widget=widget
    )


class ReasonForm(forms.Form):
    note = text_field(_("Reason"), rows=3)


class RemarkForm(forms.Form):
    note = text_field(_("Remarks (optional)"), required=False, rows=2)

from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from campus import terms
from campus.models import Term
from common.forms import posted
from common.sheets.sheet import MEGABYTE
from evaluation import questionnaires
from evaluation.models import Party
from imports.catalogue import Kind

WITHOUT_COLUMN = _("Only for a file without this column.")


class UploadForm(forms.Form):
    """The file, and those of the options that its kind takes."""

    file = forms.FileField(label=_("File"))
    term = forms.ChoiceField(label=_("Term"))
    name = forms.CharField(
        label=_("The questionnaire's name"),
        help_text=_("A name that is already in use updates that questionnaire."),
        max_length=questionnaires.MAX_NAME_LENGTH,
    )
    questionnaire = forms.ChoiceField(label=_("Questionnaire"))
    section = forms.CharField(label=_("Section"), help_text=WITHOUT_COLUMN, required=False, max_length=100)
    teacher = forms.CharField(
        label=_("The teacher's ID"), help_text=WITHOUT_COLUMN, required=False, max_length=64
    )
    party = forms.ChoiceField(
        label=pgettext_lazy("party", "Rated by"),
        help_text=WITHOUT_COLUMN,
        required=False,
        choices=[("", _("As the file says")), *Party.choices],
    )
    replace = forms.BooleanField(
        label=_("Replace ratings that were imported earlier for the same teachers and sections"),
        required=False,
    )

    def __init__(self, request: HttpRequest, kind: Kind) -> None:
        super().__init__(posted(request), request.FILES or None)
        self.fields: dict[str, Any] = {name: self.fields[name] for name in ("file", *kind.options)}
        self._describe_file(request, kind)
        if "questionnaire" in self.fields:
            latest = questionnaires.latest_versions()
            self.fields["questionnaire"].choices = [(one.name, str(one)) for one in latest]
        if kind.name == "roster":
            self.fields["term"] = forms.CharField(
                label=_("Term"),
                help_text=_("Such as 2025-2026-1. A new name starts a new term."),
                max_length=terms.MAX_NAME_LENGTH,
                initial=terms.current(),
            )
        elif "term" in self.fields:
            self.fields["term"].choices = [(term.code, term.code) for term in Term.objects.reverse()]

    def _describe_file(self, request: HttpRequest, kind: Kind) -> None:
        field, limit = self.fields["file"], settings.FILE_UPLOAD_MAX_MEMORY_SIZE
        megabytes = {"limit": limit // MEGABYTE}
        if kind.fields:
            field.help_text = _("An .xlsx, .ods or CSV file of up to %(limit)d MB.") % megabytes
        # The upload handler drops the file of so large a request, which then seems to have none.
        if self.is_bound and int(request.META.get("CONTENT_LENGTH") or 0) > limit:
            too_large = _(
                "The file is larger than %(limit)d MB. Split it up, or use the pingjiao import command."
            )
            field.error_messages["required"] = too_large % megabytes

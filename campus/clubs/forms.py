"""The form for a club."""

from django import forms
from django.utils.translation import gettext_lazy as _

from campus.catalogue.forms import IN_USE
from campus.models import Club
from common.form_guards.stale import EditGuard


class ClubForm(EditGuard, forms.ModelForm[Club]):
    class Meta:
        model = Club
        fields = ["name", "department", "is_active"]
        error_messages = {"name": {"unique": IN_USE}}
        help_texts = {
            "department": _(
                "Its leaders see the club's results. Leave it empty for a club of the whole college."
            )
        }

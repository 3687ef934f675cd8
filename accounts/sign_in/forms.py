"""The forms for signing in and for setting a password."""

from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.forms import AuthenticationForm, UsernameField
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from accounts.models import Person
from accounts.sessions import DEACTIVATED

PASSWORD_RULE = _("At least 8 characters. Not only digits, not a common password and not like your ID.")


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": _(
            "The ID or the password is wrong. If you have no password yet, activate your account."
        ),
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = _("Student or staff ID")

    def confirm_login_allowed(self, user: Any) -> None:
        if not user.is_active:
            raise forms.ValidationError(DEACTIVATED % {"id": user.code})


class IdForm(forms.Form):
    id = UsernameField(label=_("Student or staff ID"), max_length=64)


class NewPasswordForm(forms.Form):
    password = forms.CharField(
        label=_("New password"),
        help_text=PASSWORD_RULE,
        strip=False,
        max_length=200,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    password_again = forms.CharField(
        label=_("New password again"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )

    def clean_password(self) -> str:
        password = self.cleaned_data["password"]
        code = self.cleaned_data.get("id") or self.initial.get("id", "")
        password_validation.validate_password(password, Person(code=code))
        return password

    def clean_password_again(self) -> None:
        if self.cleaned_data["password_again"] != self.data.get("password"):
            raise forms.ValidationError(_("The two passwords differ."))


class ActivationForm(IdForm, NewPasswordForm):
    code = forms.CharField(
        label=_("Activation code"), max_length=40, widget=forms.TextInput({"autocomplete": "one-time-code"})
    )
    field_order = ["id", "code"]


class FirstAdminForm(IdForm, NewPasswordForm):
    name = forms.CharField(label=pgettext_lazy("person", "Name"), max_length=100)
    runs_evaluation = forms.BooleanField(
        label=_("I also run the evaluation (academic affairs office)"), required=False, initial=True
    )
    field_order = ["id", "name"]

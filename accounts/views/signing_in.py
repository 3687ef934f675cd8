"""Pages for getting into an account and looking after it."""

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from accounts import activation, first_admin, sessions, tokens
from accounts.access import Can
from accounts.forms import PASSWORD_RULE, ActivationForm, FirstAdminForm, TokenForm
from accounts.guards import SignedInRequest, allow, public
from accounts.models import Person
from common.forms import posted, refusals_on


@public
@sensitive_post_parameters()
def activate(request: HttpRequest) -> HttpResponse:
    form = ActivationForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            data = form.cleaned_data
            return _welcome(request, activation.activate(data["id"], data["code"], data["password"]))
    return render(request, "accounts/activate.html", {"form": form})


@public
@sensitive_post_parameters()
def make_first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if not first_admin.is_valid(token):
        raise Http404
    form = FirstAdminForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            data = form.cleaned_data
            person = first_admin.create(
                data["id"], data["name"], data["password"], runs_evaluation=data["runs_evaluation"]
            )
            return _welcome(request, person)
    return render(request, "accounts/first_admin.html", {"form": form})


@allow(Can.SIGN_IN)
@sensitive_post_parameters()
def change_password(request: SignedInRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, posted(request))
    form.fields["new_password1"].help_text = PASSWORD_RULE
    form.fields["new_password2"].help_text = ""
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, _("Your password is changed."))
        return redirect("account")
    return render(request, "accounts/password.html", {"form": form})


@allow(Can.SIGN_IN)
def account(request: SignedInRequest) -> HttpResponse:
    form, secret = TokenForm(posted(request)), None
    if form.is_valid():
        form, secret = TokenForm(), tokens.create(request.user, form.cleaned_data["purpose"])
    context = {
        "form": form,
        "secret": secret,
        "roles": request.user.roles.select_related("department"),
        "tokens": request.user.api_tokens.order_by("created_at"),
    }
    return render(request, "accounts/account.html", context)


@allow(Can.SIGN_IN)
@require_POST
def revoke_token(request: SignedInRequest, token_id: int) -> HttpResponse:
    tokens.revoke(get_object_or_404(request.user.api_tokens, pk=token_id))
    messages.success(request, _("The token is revoked."))
    return redirect("account")


def _welcome(request: HttpRequest, person: Person) -> HttpResponse:
    login(request, person, backend=sessions.BACKEND)
    messages.success(request, _("Your account is ready."))
    return redirect("home")

from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from accounts.forms import SignInForm
from accounts.guards import public
from accounts.views import audit_log, people, signing_in

sign_in = LoginView.as_view(template_name="accounts/login.html", authentication_form=SignInForm)

urlpatterns = [
    path("accounts/login/", public(sign_in), name="login"),
    path("accounts/logout/", public(LogoutView.as_view()), name="logout"),
    path("accounts/activate/", signing_in.activate, name="activate"),
    path("accounts/setup/<token>/", signing_in.make_first_admin, name="first-admin"),
    path("accounts/me/", signing_in.account, name="account"),
    path("accounts/me/password/", signing_in.change_password, name="change-password"),
    path("accounts/me/tokens/<int:token_id>/revoke/", signing_in.revoke_token, name="revoke-token"),
    path("people/", people.list_people, name="people"),
    path("people/new/", people.edit_person, name="new-person"),
    path("codes/", people.issue_codes, name="codes"),
    path("people/<int:person_id>/", people.edit_person, name="person"),
    path("people/<int:person_id>/roles/", people.grant_role, name="grant-role"),
    path("people/<int:person_id>/code/", people.issue_one_code, name="issue-code"),
    path("people/roles/<int:role_id>/revoke/", people.revoke_role, name="revoke-role"),
    path("audit/", audit_log.audit_log, name="audit-log"),
]

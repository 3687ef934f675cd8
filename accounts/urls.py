from django.urls import path

from accounts.views import audit_log, campus, own_account, people, signing_in

urlpatterns = [
    path("accounts/login/", signing_in.sign_in, name="login"),
    path("accounts/logout/", signing_in.sign_out, name="logout"),
    path("accounts/campus/", campus.begin, name="campus-sign-in"),
    path("accounts/campus/return/", campus.finish, name="campus-return"),
    path("accounts/activate/", signing_in.activate, name="activate"),
    path("accounts/reset/", signing_in.forgot_password, name="forgot-password"),
    path("accounts/reset/<int:person_id>/<token>/", signing_in.reset_password, name="reset-password"),
    path("accounts/setup/<token>/", signing_in.make_first_admin, name="first-admin"),
    path("accounts/me/", own_account.account, name="account"),
    path("accounts/me/password/", own_account.change_password, name="change-password"),
    path("accounts/me/email/", own_account.set_email, name="own-email"),
    path("accounts/me/tokens/<int:token_id>/revoke/", own_account.revoke_token, name="revoke-token"),
    path("people/", people.list_people, name="people"),
    path("people/new/", people.edit_person, name="new-person"),
    path("codes/", people.issue_codes, name="codes"),
    path("people/<int:person_id>/", people.edit_person, name="person"),
    path("people/<int:person_id>/roles/", people.grant_role, name="grant-role"),
    path("people/<int:person_id>/code/", people.issue_one_code, name="issue-code"),
    path("people/roles/<int:role_id>/revoke/", people.revoke_role, name="revoke-role"),
    path("people/tokens/<int:token_id>/revoke/", people.revoke_token, name="revoke-persons-token"),
    path("audit/", audit_log.audit_log, name="audit-log"),
    path("audit/access/", audit_log.access_log, name="access-log"),
]

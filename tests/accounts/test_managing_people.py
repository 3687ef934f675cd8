import re

import pytest

from accounts.models import ApiToken, Person
from tests.factories import DepartmentFactory, staff

pytestmark = pytest.mark.django_db


@pytest.fixture
def admin():
    return staff("admin", password="set")


def test_a_role_is_given_for_a_department_and_acts_at_once(client_of, admin):
    person, department = staff(), DepartmentFactory()
    client = client_of(person)
    assert client.get("/chase/").status_code == 403
    client_of(admin).post(f"/people/{person.pk}/roles/", {"role": "assistant", "scope": department.pk})
    assert client.get("/chase/").status_code == 200
    assert person.roles.get().department == department
    client_of(admin).post(f"/people/roles/{person.roles.get().pk}/revoke/")
    assert client.get("/chase/").status_code == 403


def test_the_last_administrator_stays(client_of, admin):
    client = client_of(admin)
    assert (
        "at least one administrator"
        in client.post(f"/people/roles/{admin.roles.get().pk}/revoke/", follow=True).text
    )
    deactivated = {"code": admin.code, "name": admin.name, "kind": "staff"}
    assert "at least one administrator" in client.post(f"/people/{admin.pk}/", deactivated).text
    assert Person.objects.get(is_active=True).roles.get().name == "admin"


def test_markup_in_a_name_stays_text(client_of, admin):
    staff(name="<script>alert(1)</script>")
    page = client_of(admin).get("/people/").text
    assert "&lt;script&gt;alert" in page
    assert "<script>alert" not in page


def test_a_token_is_stored_hashed_and_works_until_revoked(client, client_of, admin):
    browser = client_of(admin)
    secret = re.search(r'id="token">(.+?)<', browser.post("/accounts/me/", {"purpose": "Reports"}).text)[1]
    headers = {"Authorization": f"Bearer {secret}"}
    assert secret not in str(ApiToken.objects.values().get())
    assert client.get("/api/v1/", headers=headers).json()["roles"] == ["admin"]
    browser.post(f"/accounts/me/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert client.get("/api/v1/", headers=headers).status_code == 401

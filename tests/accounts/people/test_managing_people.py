import re

import pytest

from accounts.api import tokens
from accounts.models import ApiToken, Person
from common.errors import Refusal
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


def test_losing_a_role_or_the_account_acts_at_once_on_sessions_and_tokens(client, client_of, admin):
    person, manager = staff("office"), client_of(admin)
    browser, headers = client_of(person), {"Authorization": f"Bearer {tokens.create(person, 'Script')}"}

    def answers():
        return browser.get("/models/").status_code, client.get("/api/v1/models/", headers=headers).status_code

    assert answers() == (200, 200)
    manager.post(f"/people/roles/{person.roles.get().pk}/revoke/")
    assert answers() == (403, 403)
    manager.post(f"/people/{person.pk}/", {"code": person.code, "name": person.name, "kind": "staff"})
    assert answers() == (302, 401)


def test_an_administrator_sees_and_revokes_anyones_token(client_of, admin):
    person, manager = staff(), client_of(admin)
    secret = tokens.create(person, "Nightly report")
    address = f"/people/tokens/{ApiToken.objects.get().pk}/revoke/"
    assert address in manager.get(f"/people/{person.pk}/").text
    manager.post(address)
    assert tokens.owner(secret) is None


def test_a_person_has_a_limited_number_of_tokens(admin):
    for _ in range(tokens.MOST_PER_PERSON):
        tokens.create(admin, "Script")
    with pytest.raises(Refusal, match="Revoke one first"):
        tokens.create(admin, "Script")


def test_a_token_is_stored_hashed_and_works_until_revoked(client, client_of, admin):
    browser = client_of(admin)
    secret = re.search(r'id="token">(.+?)<', browser.post("/accounts/me/", {"purpose": "Reports"}).text)[1]
    headers = {"Authorization": f"Bearer {secret}"}
    assert secret not in str(ApiToken.objects.values().get())
    assert client.get("/api/v1/", headers=headers).json()["roles"] == ["admin"]
    browser.post(f"/accounts/me/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert client.get("/api/v1/", headers=headers).status_code == 401

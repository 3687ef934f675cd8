import re

import pytest
from django.contrib.auth.hashers import make_password
from django.utils import translation
from lxml import html

from accounts.models import Person
from accounts.people.forms import PersonField
from accounts.sign_in import activation
from accounts.sign_in.forms import NewPasswordForm
from common.errors import Refusal
from tests.factories import StudentFactory, staff

pytestmark = pytest.mark.django_db


@pytest.fixture
def admin(client_of):
    return client_of(staff("admin", password="set"))


def fields_of(page):
    return dict(html.fromstring(page.text).xpath("//form[.//*[@name='kind']]")[0].form_values())


def test_an_open_form_does_not_reactivate_someone_deactivated_meanwhile(admin):
    address = f"/people/{(person := staff()).pk}/"
    opened = fields_of(admin.get(address))
    Person.objects.filter(pk=person.pk).update(is_active=False)
    page = admin.post(address, opened | {"title": "Professor"})
    assert "changed after you opened the page" in page.text
    assert admin.post(address, fields_of(page)).status_code == 302
    person.refresh_from_db()
    assert (person.is_active, person.title) == (False, "Professor")


@pytest.mark.parametrize(
    ("stored", "typed"), [("00113", "113"), ("113", "00113"), ("E001", "e001"), ("E1", "Ｅ1")]
)
def test_another_spelling_of_an_id_is_the_same_person(admin, stored, typed):
    person, other = staff(code=stored, name="Wang Fang"), staff(code="2113")
    data = {"code": typed, "name": "Wang Fang", "kind": "staff", "is_active": "on", "is_another": "on"}
    for address in ("/people/new/", f"/people/{other.pk}/"):
        assert f"Wang Fang ({stored}) already has this ID" in admin.post(address, data).text
    assert PersonField().clean(typed) == person
    assert admin.post(f"/people/{person.pk}/", data).status_code == 302


def test_a_like_id_under_another_name_needs_a_tick(admin):
    first = staff(code="00113", name="Wang Fang")
    page = admin.post("/people/new/", {"code": "113", "name": "Li Lei", "kind": "student", "is_active": "on"})
    assert "This is not Wang Fang (00113)" in page.text
    assert admin.post("/people/new/", fields_of(page) | {"is_another": "on"}).status_code == 302
    assert [PersonField().clean(code).name for code in ("00113", "113")] == [first.name, "Li Lei"]


def test_only_the_right_password_or_code_learns_of_a_deactivation(client):
    gone = StudentFactory(password=make_password("right"), is_active=False)
    pages = [
        client.post("/accounts/login/", {"username": gone.code, "password": one})
        for one in ("wrong", "right")
    ]
    assert ["has been deactivated" in page.text for page in pages] == [False, True]
    assert client.get("/api/v1/").status_code == 401
    for code, words in (("wrong", "do not match"), (activation.issue([gone], None)[0][1], "deactivated")):
        with pytest.raises(Refusal, match=words):
            activation.activate(gone.code, code, "a long unusual phrase")


@pytest.mark.parametrize("password", ["zq7", "password", "84759203847", "20250001x"])
def test_the_password_rules_speak_chinese(password):
    with translation.override("zh-hans"):
        errors = NewPasswordForm({"password": password}, initial={"id": "20250001"}).errors["password"]
        assert re.findall("[A-Za-z]{3,}", "".join(errors)) == []

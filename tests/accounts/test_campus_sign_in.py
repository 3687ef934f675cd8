from urllib.parse import urlsplit

import django_cas_ng  # noqa: F401 (adds its defaults to the settings, which must outlast each test's changes)
import pytest
import requests
from cryptography.hazmat.primitives.asymmetric import rsa
from django.contrib.sessions.models import Session
from django.test import Client

from accounts import first_admin, sessions
from accounts.models import Person
from common.models import AccessEntry
from tests.accounts.campus_service import CLIENT_ID, CLIENT_SECRET, campus_service
from tests.factories import StudentFactory, staff

only_oidc = pytest.mark.parametrize("service", ["oidc"], indirect=True)


@pytest.fixture(params=["cas", "oidc"])
def service(request, settings, db):
    with campus_service() as running:
        settings.PUBLIC_URL, settings.CAMPUS_PROVIDER = "https://pingjiao.example.edu", request.param
        settings.CAS_SERVER_URL, settings.OIDC_ISSUER = f"{running.url}/cas", running.url
        settings.OIDC_RP_CLIENT_ID, settings.OIDC_RP_CLIENT_SECRET = CLIENT_ID, CLIENT_SECRET
        yield running


def way_back(client, code, next_url=""):
    """The address to which the service sends the browser once this ID has been typed there."""
    there = client.get("/accounts/campus/", {"next": next_url}).url
    back = requests.post(there, {"id": code}, allow_redirects=False).headers["Location"]
    assert back.startswith("https://pingjiao.example.edu/accounts/campus/return/?")
    return urlsplit(back)._replace(scheme="", netloc="").geturl()


def sign_in(client, code, next_url=""):
    return client.get(way_back(client, code, next_url))


def is_signed_in(client):
    return client.get("/api/v1/").status_code == 200


def test_a_person_is_matched_by_id_and_led_to_the_page_they_wanted(service, client):
    student = StudentFactory(code="0071")
    assert "/accounts/campus/?next=/rate/section/7/" in client.get("/rate/section/7/", follow=True).text
    assert sign_in(client, "0071", "/rate/section/7/").url == "/rate/section/7/"
    assert client.get("/api/v1/").json()["name"] == student.name
    assert client.session["_auth_user_backend"] == sessions.BACKEND
    assert AccessEntry.objects.get().action == "campus"
    assert not Person.objects.get().has_usable_password()


@pytest.mark.parametrize("elsewhere", ["https://other.example/", "//other.example/", "javascript:alert(1)"])
def test_nobody_is_led_to_another_site(service, client, elsewhere):
    assert sign_in(client, StudentFactory().code, elsewhere).url == "/"


def test_the_id_may_come_from_another_attribute(service, client, settings):
    settings.CAMPUS_ID_FIELD, settings.CAS_VERSION = "number", "3"
    StudentFactory(code="7"), StudentFactory(code="N7")
    sign_in(client, "7")
    assert client.get("/api/v1/").json()["id"] == "N7"
    settings.CAMPUS_ID_FIELD = "absent"
    assert sign_in(Client(), "7").status_code == 403


def test_an_unknown_or_deactivated_person_gets_a_clear_page_and_no_account(service, client):
    gone = StudentFactory(is_active=False)
    assert "Nobody here has the ID &lt;b&gt;" in sign_in(client, "<b>").text
    assert "has been deactivated" in sign_in(client, gone.code).text
    assert not is_signed_in(client)
    assert (Person.objects.count(), Session.objects.count()) == (1, 0)


def test_a_ticket_works_once_and_only_in_the_browser_that_asked_for_it(service, client):
    other = Client()
    own_way_back, back = way_back(other, "x"), way_back(client, StudentFactory().code)
    assert Client().get(back).status_code == other.get(back).status_code == 403
    with_own_state = [part for part in urlsplit(own_way_back).query.split("&") if part.startswith("state=")]
    assert other.get(f"{back}&{with_own_state[0]}").status_code == 403
    assert not is_signed_in(other)

    back = way_back(client, StudentFactory().code)
    other.cookies.load({name: morsel.value for name, morsel in client.cookies.items()})
    assert (client.get(back).status_code, other.get(back).status_code) == (302, 403)


def test_a_service_that_fails_gives_a_page_that_keeps_the_destination(service, client, caplog):
    back = way_back(client, StudentFactory().code, "/rate/7/")
    service.is_down = True
    page = client.get(back).text
    assert "did not confirm who you are" in page
    assert "/accounts/login/?next=/rate/7/" in page
    assert "Campus sign-in failed" in caplog.text


@only_oidc
@pytest.mark.parametrize(
    "claims", [{"aud": "other"}, {"iss": "other"}, {"nonce": "other"}, {"exp": 1}], ids=str
)
def test_a_token_that_is_not_for_this_sign_in_is_refused(service, client, claims):
    service.claims = claims
    assert sign_in(client, StudentFactory().code).status_code == 403


@only_oidc
def test_a_token_signed_with_another_key_is_refused(service, client):
    service.key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    assert sign_in(client, StudentFactory().code).status_code == 403


def test_signing_out_ends_this_session_and_moves_on_to_the_campus(service, client):
    sign_in(client, StudentFactory().code)
    assert client.post("/accounts/logout/")["Refresh"].startswith(f"0; url={service.url}/")
    assert not is_signed_in(client)


def test_an_administrator_needs_no_password(service):
    staff("admin")
    assert first_admin.link() is None


def test_without_a_service_its_pages_do_not_exist(client, db):
    assert "campus" not in client.get("/accounts/login/").text
    assert (
        client.get("/accounts/campus/").status_code
        == client.get("/accounts/campus/return/").status_code
        == 404
    )

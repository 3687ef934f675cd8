from urllib.parse import urlsplit

import django_cas_ng  # noqa: F401 (adds its defaults to the settings, which must outlast each test's changes)
import pytest
import requests
from cryptography.hazmat.primitives.asymmetric import rsa
from django.contrib.sessions.models import Session
from django.test import Client

from accounts import sessions
from accounts.models import Person
from accounts.sign_in import first_admin
from accounts.sign_in.campus import oidc
from common.models import AccessEntry
from tests.accounts.campus_service import CLIENT_ID, CLIENT_SECRET, campus_service
from tests.factories import StudentFactory, staff

only_oidc = pytest.mark.parametrize("service", ["oidc"], indirect=True)
only_cas = pytest.mark.parametrize("service", ["cas"], indirect=True)


@pytest.fixture(params=["cas", "oidc"])
def service(request, settings, db):
    with campus_service() as running:
        settings.PUBLIC_URL, settings.CAMPUS_PROVIDER = "https://pingjiao.example.edu", request.param
        settings.CAS_SERVER_URL, settings.OIDC_ISSUER = f"{running.url}/cas", running.url
        settings.OIDC_RP_CLIENT_ID, settings.OIDC_RP_CLIENT_SECRET = CLIENT_ID, CLIENT_SECRET
        oidc._discover.cache_clear()  # Ports come round again.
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


def test_back_and_a_second_tab_lead_a_signed_in_person_on(service, client):
    code = StudentFactory().code
    first, second = way_back(client, code, "/rate/1/"), way_back(client, code, "/rate/2/")
    assert [client.get(back).url for back in (first, second, first)] == ["/rate/1/", "/rate/2/", "/rate/1/"]
    assert client.get("/accounts/campus/return/?state=long-gone").url == "/"
    assert is_signed_in(client)


def test_the_next_person_at_a_browser_never_gets_the_last_ones_session(service, client):
    first, second = StudentFactory(), StudentFactory()
    sign_in(client, first.code), sign_in(client, second.code)
    assert client.get("/api/v1/").json()["id"] == second.code
    assert (sign_in(client, "stranger").status_code, is_signed_in(client)) == (403, False)


def test_unfinished_attempts_do_not_pile_up_in_the_browser(service, client):
    for _ in range(8):
        client.get("/accounts/campus/")
    assert sum(bool(morsel.value) for morsel in client.cookies.values()) == 5


@only_cas
@pytest.mark.parametrize("wrapper", ["{}", "<cas:attributes>{}</cas:attributes>"])
@pytest.mark.parametrize(
    "attributes",
    [
        '<cas:attribute name="name" value="Li"/><cas:attribute name="number" value="N7"/>',
        "<cas:number> N7 </cas:number>",
        "<cas:number>N7</cas:number><cas:number>N7</cas:number>",
        "<cas:number>unknown here</cas:number><cas:number>N7</cas:number>",
    ],
)
def test_each_layout_of_cas_attributes_is_read(service, client, settings, wrapper, attributes):
    settings.CAMPUS_ID_FIELD, service.attributes = "number", wrapper.format(attributes)
    StudentFactory(code="N7"), sign_in(client, "7")
    assert client.get("/api/v1/").json()["id"] == "N7"


@only_cas
def test_ids_of_two_people_sign_in_neither(service, client, settings):
    settings.CAMPUS_ID_FIELD, service.attributes = "n", "<cas:n>A</cas:n><cas:n>B</cas:n>"
    StudentFactory(code="A"), StudentFactory(code="B")
    assert "several people here: A, B" in sign_in(client, "7").text


@only_cas
def test_the_code_of_a_cas_failure_is_logged_without_the_ticket(service, client, caplog):
    back = way_back(client, StudentFactory().code)
    ticket, _asked = service.tickets.popitem()
    client.get(back)
    assert ("INVALID_TICKET" in caplog.text, ticket in caplog.text) == (True, False)


@only_oidc
@pytest.mark.parametrize(("offered", "chosen"), [(["client_secret_post"], ""), ([], "client_secret_post")])
def test_the_secret_is_posted_only_where_basic_will_not_do(service, client, settings, offered, chosen):
    service.auth_method, service.auth_methods = "client_secret_post", offered
    settings.OIDC_AUTH_METHOD = chosen
    assert sign_in(client, StudentFactory().code).status_code == 302


@only_oidc
@pytest.mark.parametrize(
    ("token_kid", "keys", "answer"),
    [
        ({}, [{}], 302),
        ({}, [{"kid": "1"}, {"kid": "2", "use": "enc"}], 302),
        ({"kid": "1"}, [{}], 302),
        ({"kid": "1"}, [{"kid": "2"}], 403),
        ({}, [{"kid": "1"}, {"kid": "2"}], 403),
    ],
)
def test_a_sole_key_needs_no_kid(service, client, token_kid, keys, answer):
    service.token_kid, service.keys = token_kid, keys
    assert sign_in(client, StudentFactory().code).status_code == answer


@only_oidc
@pytest.mark.parametrize("place", ["claims", "user_info"])
@pytest.mark.parametrize("value", ["2507", ["2507"], 2507])
def test_a_claim_may_stand_under_attributes(service, client, settings, place, value):
    settings.CAMPUS_ID_FIELD = "number"
    setattr(service, place, {"attributes": {"number": value}})
    StudentFactory(code="2507"), sign_in(client, "7")
    assert client.get("/api/v1/").json()["id"] == "2507"


@only_oidc
def test_the_providers_error_is_logged(service, client, settings, caplog):
    client.get(way_back(client, "7") + "&error=access_denied&error_description=Not+allowed")
    settings.OIDC_RP_CLIENT_SECRET = "wrong"
    sign_in(client, "7")
    assert all(words in caplog.text for words in ("access_denied: Not allowed", "invalid_client"))


@only_oidc
def test_signing_out_shows_the_provider_its_token(service, client):
    sign_in(client, StudentFactory().code)
    requests.get(client.post("/accounts/logout/")["Refresh"].removeprefix("0; url="), allow_redirects=False)
    assert service.hint == service.id_token
    page = sign_in(client, "stranger").text
    assert f"id_token_hint={service.id_token}" in page

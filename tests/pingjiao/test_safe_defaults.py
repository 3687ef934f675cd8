"""The settings that an operator gets, read by a process of their own."""

import json
import re
import runpy

import pytest
from django.test import Client
from lxml import html

from accounts import notices
from common import charts
from pingjiao import security_settings, sign_in_settings
from tests.factories import StudentFactory, staff
from tests.pingjiao.college import MARKUP
from tests.site import PASSWORD

DESCRIBE = """
import json, sys
from django.conf import settings
from django.core.management import call_command
call_command("check", deploy=True, fail_level="WARNING", stdout=sys.stderr)
loaded = {"cas", "django_cas_ng", "jwt", "mozilla_django_oidc"} & set(sys.modules)
print(json.dumps([settings.DEBUG, settings.SECRET_KEY, sorted(loaded)]))
"""


@pytest.fixture
def public_url(settings, monkeypatch, db):
    def configure(url):
        monkeypatch.setenv("PINGJIAO_URL", url)
        for name, value in runpy.run_path(security_settings.__file__).items():
            if name.isupper():
                setattr(settings, name, value)

    return configure


def sign_in(url, **headers):
    person = staff()
    person.set_password(PASSWORD), person.save()
    client = Client(enforce_csrf_checks=True, headers={"Host": url.split("//")[1], "Origin": url, **headers})
    token = client.get("/accounts/login/").cookies["csrftoken"].value
    return client.post(
        "/accounts/login/", {"username": person.code, "password": PASSWORD, "csrfmiddlewaretoken": token}
    )


def test_production_passes_djangos_checks_with_a_key_of_its_own_and_no_campus_library(site, settings):
    site.environment["PINGJIAO_URL"] = "https://pingjiao.example.edu"
    debug, key, loaded = json.loads(site.run("shell", "-v0", "-c", DESCRIBE))
    assert (debug, key == settings.SECRET_KEY, loaded) == (False, False, [])


def test_behind_a_tls_proxy_everything_stays_on_https(public_url, client):
    public_url("https://pingjiao.example.edu")
    signed_in = sign_in("https://pingjiao.example.edu", **{"X-Forwarded-Proto": "https"})
    assert signed_in.cookies["sessionid"]["secure"]
    assert "max-age" in signed_in["Strict-Transport-Security"]
    assert client.get("/rate/7/", headers={"Host": "localhost"}).url == "https://pingjiao.example.edu/rate/7/"
    assert client.get("/healthz", headers={"Host": "localhost"}).status_code == 200


def test_the_operator_may_choose_plain_http_on_a_campus_address(public_url, client):
    public_url("http://pingjiao.campus.test:8000")
    signed_in = sign_in("http://pingjiao.campus.test:8000")
    assert (signed_in.url, bool(signed_in.cookies["sessionid"]["secure"])) == ("/", False)
    assert client.get("/accounts/login/", headers={"Host": "other.example"}).status_code == 400


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"URL": "", "CAS_URL": "https://id.example.edu"}, "needs PINGJIAO_URL"),
        ({"CAS_URL": "id.example.edu"}, "PINGJIAO_CAS_URL is not"),
        ({"CAS_URL": "https://id.example.edu", "CAS_VERSION": "9"}, "PINGJIAO_CAS_VERSION"),
        ({"CAS_URL": "https://id.example.edu", "OIDC_URL": "https://id.example.edu"}, "both set"),
        ({"OIDC_URL": "https://id.example.edu"}, "PINGJIAO_OIDC_CLIENT_ID"),
    ],
)
def test_a_bad_setting_for_campus_sign_in_is_named_at_the_start(monkeypatch, given, named):
    for name, value in {"URL": "https://pingjiao.example.edu", **given}.items():
        monkeypatch.setenv(f"PINGJIAO_{name}", value)
    with pytest.raises(SystemExit, match=named):
        runpy.run_path(sign_in_settings.__file__)


@pytest.mark.parametrize("address", ["/accounts/login/", "/accounts/activate/", "/api/docs/", "/nowhere/"])
def test_a_public_page_may_load_only_from_this_site(client, db, address):
    answer = client.get(address)
    policy = dict(directive.split(" ", 1) for directive in answer["Content-Security-Policy"].split("; "))
    assert (policy["default-src"], "script-src" in policy) == ("'self'", False)
    assert not re.search(r"https?:|\*", answer["Content-Security-Policy"])
    assert not [link for link in html.fromstring(answer.text).xpath("//@src | //@href") if "//" in link]


def test_markup_stays_text_in_charts():
    points = [(0, 1), (1, 2)]
    for chart in (
        charts.columns(MARKUP, {MARKUP: 1}),
        charts.curves("", {MARKUP: points}),
        charts.agreement("", points, x_title=MARKUP),
    ):
        figure = html.fromstring(chart)
        assert MARKUP in figure.text_content()
        assert figure.xpath("//x-y | //*[@x-y]") == []


def test_markup_stays_text_in_mail(db, settings, mailoutbox):
    settings.EMAIL_HOST, name = "mail", f"{MARKUP}\nBcc: other@example.edu"
    student = StudentFactory(name=name, email="li@example.edu")
    notices.send([student.pk], "Your application for %(section)s is approved.", section=name)
    notices.send_emails()
    [sent] = mailoutbox
    assert (sent.message().get_content_type(), sent.recipients()) == ("text/plain", ["li@example.edu"])
    assert name in sent.body

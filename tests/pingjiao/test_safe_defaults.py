"""The settings that an operator gets, read by a process of their own."""

import json
import re

import pytest
from lxml import html

from accounts import tasks
from accounts.notices import notices
from common.web import charts
from tests.factories import StudentFactory
from tests.pingjiao.college import MARKUP

DESCRIBE = """
import json, sys
from django.conf import settings
from django.core.management import call_command
call_command("check", deploy=True, fail_level="WARNING", stdout=sys.stderr)
loaded = {"cas", "django_cas_ng", "jwt", "mozilla_django_oidc"} & set(sys.modules)
print(json.dumps([settings.DEBUG, settings.SECRET_KEY, sorted(loaded)]))
"""


def test_production_passes_djangos_checks_with_a_key_of_its_own_and_no_campus_library(site, settings):
    site.environment["PINGJIAO_URL"] = "https://pingjiao.example.edu"
    debug, key, loaded = json.loads(site.run("shell", "-v0", "-c", DESCRIBE))
    assert (debug, key == settings.SECRET_KEY, loaded) == (False, False, [])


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
    tasks.send_emails()
    [sent] = mailoutbox
    assert (sent.message().get_content_type(), sent.recipients()) == ("text/plain", ["li@example.edu"])
    assert name in sent.body

import pytest
from lxml import html

from tests.factories import staff

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(("headers", "back"), [({"referer": "/people/"}, "/people/"), ({}, "/")])
def test_switching_on_the_answer_to_a_form_goes_back_to_the_page_that_had_it(client_of, headers, back):
    admin, address = client_of(staff("admin")), f"/people/{staff('teacher').pk}/code/"
    page = html.fromstring(admin.post(address, headers=headers).text)
    fields = dict(page.xpath("//form[@action='/language/']")[0].form_values())
    answer = admin.post("/language/", {**fields, "language": "zh-hans"}, headers={"referer": address})
    assert answer.url == back

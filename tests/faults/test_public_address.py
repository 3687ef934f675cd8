"""The real server behind a TLS proxy, and on a campus address over plain HTTP."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import requests

from scripts.with_services import free_port
from tests.faults.support import classroom
from tests.faults.support.tls_proxy import tls_proxy
from tests.site import PASSWORD, wait_for


def serve(site, public_url, port):
    site.environment |= {"PINGJIAO_URL": public_url, "WEB_CONCURRENCY": "2"}
    site.launch("serve", "--only=web", f"--port={port}")
    wait_for(lambda: public_url in site.log)
    site.url = f"http://127.0.0.1:{port}"


def browser(verify=True, **headers):
    session = requests.Session()
    session.request = partial(session.request, timeout=30)
    session.trust_env, session.verify = False, verify
    session.headers.update({"Accept-Language": "en", **headers})
    return session


def sign_in(session, url, person_id, password=PASSWORD, **options):
    token = session.get(f"{url}/accounts/login/").cookies["csrftoken"]
    fields = {"username": person_id, "password": password, "csrfmiddlewaretoken": token}
    return session.post(f"{url}/accounts/login/", fields, **options)


def test_behind_a_tls_proxy_all_stays_on_https_and_a_proxy_that_hides_it_is_named(site):
    classroom.open_round(site, 1)
    with tls_proxy(site.folder, port := free_port()) as proxy:
        serve(site, proxy.url, port)
        student = browser(proxy.certificate, Origin=proxy.url)
        home = sign_in(student, proxy.url, "S0")
        assert (home.url, 'href="/rate/' in home.text) == (f"{proxy.url}/", True)
        assert {cookie.secure for cookie in student.cookies} == {True}
        assert "max-age" in home.headers["Strict-Transport-Security"]

        assert site.visitor().get("/healthz").status == 200
        past_the_proxy = browser(proxy.certificate).get(f"{site.url}/accounts/activate/")
        assert (past_the_proxy.status_code, past_the_proxy.url) == (200, f"{proxy.url}/accounts/activate/")

        for proxy.added_headers in ({}, {"X-Forwarded-Proto": "http"}):
            stuck = browser(proxy.certificate).get(proxy.url)
            assert (stuck.status_code, "X-Forwarded-Proto: https" in stuck.text) == (400, True)
        assert "X-Forwarded-Proto" in site.log


def test_over_plain_http_500_students_behind_one_address_all_get_in_though_many_mistype(site):
    classroom.open_round(site, 500)
    serve(site, "http://pingjiao.campus.test:8000", free_port())
    campus = {"Host": "pingjiao.campus.test:8000", "Origin": "http://pingjiao.campus.test:8000"}

    def attempt(number, password=PASSWORD):
        with browser(**campus) as session:
            return sign_in(session, site.url, f"S{number}", password, allow_redirects=False).status_code

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(attempt, range(30), ["mistyped"] * 30)) == {200}
        assert set(pool.map(attempt, range(500))) == {302}
    assert site.visitor().get("/accounts/login/", Host="other.example").status == 400

"""Each role's main pages on the demo college: they fit, and are accessible."""

import os

from tests.site import PASSWORD

PUBLISHED = "?term={term}"
TOUR = {
    "2025000001": [f"/my/marks/{PUBLISHED}", "/replies/", "/notices/"],
    "00002": [
        "/",
        "/rounds/",
        "/chase/",
        "/rounds/4/",
        "/rounds/3/comments/",
        "/timetable/",
        "/visits/",
        "/visits/quotas/",
        "/questionnaires/new/",
        "/marks/289/enter/",
        "/qr/289/",
        "/marks/",
        "/results/",
        f"/results/{PUBLISHED}",
        "/models/",
        "/models/1/",
        f"/predictions/{PUBLISHED}",
        "/alerts/",
        "/alerts/thresholds/",
        "/appeals/1/",
    ],
    "00001": ["/", "/people/", "/people/2/", "/audit/", "/accounts/me/"],
    "01001": ["/", "/my/results/", "/plans/1/", "/my/replies/"],
    "00101": ["/"],
    "00201": ["/", "/results/", "/plans/"],
    "00301": ["/"],
}


def test_every_roles_pages(site, window):
    site.start("demo", "--password", PASSWORD)
    term = site.export("terms")[-2]["term"]
    # The walk through a term is in Chinese. English words are longer, and so the harder to fit.
    for locale in ("en", "zh-CN") if os.environ.get("PINGJIAO_SCREENSHOTS") else ("en",):
        for person_id, paths in TOUR.items():
            person = window(locale=locale)
            person.sign_in(person_id)
            for path in paths:
                assert person.page.goto(path.format(term=term)).ok
                person.check(
                    f"{locale}-{person_id}-{path.partition('=')[0].strip('/').replace('/', '-').replace('?', '') or 'home'}"
                )


def test_signing_in_follows_the_browsers_language_until_another_is_chosen(site, window):
    site.start("serve")
    person = window("phone")
    person.page.goto("/")
    person.check("sign-in")
    person.click("English")
    person.fill(username="nobody", password="wrong")
    person.click("Sign in")
    assert "The ID or the password is wrong" in person.text

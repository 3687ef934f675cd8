import re
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from threading import Barrier

import pytest
from django.core import serializers
from django.db import connection
from django.test import Client
from django.utils import timezone

from accounts.access import COLLEGE, Scope
from common.errors import Refusal
from common.models import AuditEntry
from common.sheets.reading import read_sheets
from evaluation.models import Box, Link, Receipt
from evaluation.questionnaires.answers import FilledForm
from evaluation.surveys import links
from reports.surveys import programmes
from tests.evaluation.surveys.builders import close, codes, fields, programme, subject, survey, voices
from tests.factories import (
    DepartmentFactory,
    TermFactory,
    staff,
)


@pytest.fixture
def about(db):
    programme()
    return subject(survey("graduates"))


def opened(client, code):
    """The hidden fields of the form that the code opens."""
    return dict(
        re.findall(
            r'name="(link:code|questionnaire)" value="([^"]+)"',
            client.post("/voice/", {"link:code": code}).text,
        )
    )


def issue(client, about, **given):
    expires_at = f"{timezone.localtime() + timedelta(days=1):%Y-%m-%dT%H:%M}"
    return client.post(f"/surveys/links/{about.pk}/", {"count": 3, "expires_at": expires_at, **given})


def test_a_link_works_once_without_an_account_however_it_is_typed(client, about):
    [code] = codes(about)
    hidden = opened(client, f" http://college/voice/#{code.lower().replace('-', ' ')}")
    assert "Choose an answer" in client.post("/voice/", hidden).text
    form = hidden | fields(about, [4] * 8)
    assert client.post("/voice/", form).url == "/voice/thanks/"
    assert "has been used" in client.post("/voice/", form).text
    assert (Box.objects.get().count, Receipt.objects.get().rater) == (1, None)


def test_codes_stand_after_the_hash_sign_and_are_stored_nowhere(client_of, about):
    office = client_of(staff("office"))
    rows = read_sheets(issue(office, about, sheet="").content, "links")[0].rows[1:]
    assert [row.cells[1] for row in rows] == [f"http://testserver/voice/#{row.cells[2]}" for row in rows]
    slips = issue(office, about).text
    assert slips.count('class="segno"') == 3
    given = [row.cells[2] for row in rows] + re.findall("<code>(.+?)</code>", slips)
    assert len({links.find(code) for code in given}) == 6
    stored = serializers.serialize("json", [*Link.objects.all(), *AuditEntry.objects.all()])
    assert not any(code in stored or code.replace("-", "") in stored for code in given)
    with pytest.raises(Refusal, match="not known"):
        links.find(str(Link.objects.first().pk))


def test_a_link_ends_at_its_time_at_the_close_or_when_withdrawn(client_of, about):
    expired, withdrawn = codes(about, 2)
    Link.objects.filter(pk=links.find(expired).pk).update(expires_at=timezone.now())
    with pytest.raises(Refusal, match="expired"):
        links.find(expired)
    voices(about, 4, count=1)
    client_of(staff("office")).post(f"/surveys/links/{about.pk}/withdraw/")
    assert Link.objects.get().pk == Receipt.objects.get().token
    with pytest.raises(Refusal, match="not known"):
        links.find(withdrawn)
    [late] = codes(about)
    close(about.part.round)
    with pytest.raises(Refusal, match="expired"):
        links.find(late)
    with pytest.raises(Refusal, match="no new links"):
        codes(about)


def test_links_are_issued_within_scope_and_within_the_survey(client_of, about):
    assert issue(client_of(staff("office", scope=DepartmentFactory(name="Arts"))), about).status_code == 404
    after = f"{timezone.localtime() + timedelta(days=30):%Y-%m-%dT%H:%M}"
    assert "while the survey is open" in issue(client_of(staff("office")), about, expires_at=after).text
    assert not Link.objects.exists()


def test_a_survey_is_not_deleted_from_under_its_links(client_of, about):
    [code] = codes(about)
    page = client_of(staff("office")).post(f"/surveys/{about.part.round_id}/delete/", follow=True)
    assert "Withdraw them" in page.text
    assert links.find(code).box_id == about.pk


def test_wrong_codes_from_an_address_shut_nobody_out(client, about):
    for wrong in range(25):
        assert "not known" in client.post("/voice/", {"link:code": wrong}).text
    assert client.post("/voice/", opened(client, *codes(about)) | fields(about, [4] * 8)).status_code == 302


def test_one_link_used_eight_times_at_once_gives_one_ballot(transactional_db):
    programme()
    about, together = subject(survey("graduates")), Barrier(8)
    [code], version = codes(about), about.box.questionnaire_id

    def use(_number):
        together.wait()
        try:
            return links.cast(code, FilledForm(bytes([4] * 8)), version) or "counted"
        except Refusal as refusal:
            return str(refusal)[:23]
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(use, range(8))) == ["This link has been used"] * 7 + ["counted"]
    assert Box.objects.get().count == 1


def test_results_are_by_programme_and_year_within_scope_and_above_the_floor(client_of, db):
    welding, dance = programme(), programme("Dance", "Arts")
    for term, level in (
        (TermFactory(), 4),
        (TermFactory(code="2026-2027-2", starts_on=date(2027, 2, 15)), 5),
    ):
        round_ = survey("employers", held_in=term)
        voices(subject(round_, programme=welding), level)
        voices(subject(round_, programme=dance), 1, count=4, comment="Secret")
        close(round_)

    def scores(scope):
        [table] = programmes.context(scope)["programme_tables"]
        return table.years, {row.programme: [one.score for one in row.by_year] for row in table.rows}

    assert scores(COLLEGE) == (["2025-2026", "2026-2027"], {"Dance": [None, None], "Welding": [80, 100]})
    assert scores(Scope(departments={welding.department_id})) == (
        ["2025-2026", "2026-2027"],
        {"Welding": [80, 100]},
    )
    leader = client_of(staff("leader"))
    assert "100.00" in leader.get("/survey-results/outside-voices/").text
    assert (
        "Secret" not in leader.get(f"/survey-results/employers/{subject(round_, programme=dance).pk}/").text
    )


def test_switching_language_keeps_the_link_and_the_answers_and_needs_no_cookie(about):
    browser, [code] = Client(enforce_csrf_checks=True), codes(about)
    form = opened(browser, code) | fields(about, [4] * 8) | {"comment": "More practice"}
    page = browser.post("/voice/", form | {"link:language": "zh-hans"})
    assert ('<html lang="zh-hans">' in page.text, page.text.count(" checked")) == (True, 8)
    assert (code in page.text, "More practice" in page.text, Box.objects.get().count) == (True, True, 0)
    assert '<html lang="zh-hans">' in browser.post("/voice/", form, follow=True).text
    assert Box.objects.get().count == 1


def test_an_old_page_withdraws_no_links_that_were_made_after_it(client_of, about):
    office, path = client_of(staff("office")), f"/surveys/links/{about.pk}/"
    codes(about)
    seen = office.get(path).context["stamp"]
    codes(about)
    assert "has changed since" in office.post(f"{path}withdraw/", {"seen": seen}, follow=True).text
    office.post(f"{path}withdraw/", {"seen": office.get(path).context["stamp"]})
    assert not Link.objects.exists()


@pytest.mark.parametrize("made", [{}, {"sheet": ""}])
def test_no_slip_or_sheet_gives_an_address_that_only_this_computer_can_open(client_of, about, made):
    office = client_of(staff("office"))
    office.defaults["HTTP_HOST"] = "127.0.0.1:8000"
    assert "this computer only" in office.get(f"/surveys/links/{about.pk}/").text
    answer = issue(office, about, **made)
    text = str(read_sheets(answer.content, "links")[0].rows) if made else answer.text
    assert ("127.0.0.1" in text, "segno" in text) == (False, False)
    assert len({links.find(code) for code in re.findall(r"\w{5}(?:-\w{5}){3}", text)}) == 3

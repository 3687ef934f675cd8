import re
import zlib
from datetime import timedelta

import pytest
from django import forms
from django.http import QueryDict
from django.utils import timezone

from accounts.models import ActivationCode, ApiToken
from common.form_guards import repeats
from common.form_guards.stale import EditGuard
from common.models import Submission
from evaluation.models import Box
from tests.factories import open_round, staff, students_of, teach

# What was stored is known only from a real commit.
pytestmark = pytest.mark.django_db(transaction=True)


def token_on(client, path):
    return {"csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)"', client.get(path).text)[1]}


def test_a_reload_shows_the_same_slips_and_the_database_cannot(client_of):
    teach(students=2)
    client = client_of(staff("office", "admin"))
    fields = token_on(client, "/codes/") | {"replace": "on"}
    first = client.post("/codes/", fields)
    client.post("/accounts/me/", token_on(client, "/accounts/me/") | {"purpose": "Something else"})
    again = client.post("/codes/", fields)

    assert (again.status_code, again.content) == (200, first.content)
    assert client.post("/codes/", fields | token_on(client, "/codes/")).content != first.content
    with pytest.raises(zlib.error):
        zlib.decompress(Submission.objects.first().answer)


@pytest.mark.parametrize(("window", "batches"), [(timedelta(hours=1), 1), (timedelta(0), 2)])
def test_a_download_is_repeated_for_a_double_click_and_made_afresh_later(
    client_of, monkeypatch, window, batches
):
    monkeypatch.setattr(repeats, "DOUBLE_CLICK", window)
    teach(students=1)
    client = client_of(staff("office", "admin"))
    fields, stored = token_on(client, "/codes/") | {"replace": "on", "spreadsheet": ""}, set()
    for _ in range(2):
        assert "attachment" in client.post("/codes/", fields)["Content-Disposition"]
        stored.add(tuple(ActivationCode.objects.values_list()))
    assert len(stored) == batches


def test_a_repeat_changes_nothing_and_its_message_is_shown_once(client_of):
    client = client_of(staff())
    fields = token_on(client, "/accounts/me/")
    for _ in range(2):
        client.post("/accounts/me/", fields | {"purpose": "Sync"})
    revoke = f"/accounts/me/tokens/{ApiToken.objects.get().pk}/revoke/"
    client.post(revoke, fields)
    assert client.post(revoke, fields, follow=True).text.count("The token is revoked.") == 1
    assert client.post(revoke, fields, follow=True).text.count("The token is revoked.") == 1


def test_a_refused_form_is_judged_afresh(client_of):
    admin = staff("admin")
    client = client_of(admin)
    revoke, fields = f"/people/roles/{admin.roles.get().pk}/revoke/", token_on(client, "/accounts/me/")
    client.post(revoke, fields)
    assert admin.roles.exists()
    staff("admin", password="usable")
    client.post(revoke, fields)
    assert not admin.roles.exists()


def test_doing_undoing_and_doing_again_is_no_repeat(client_of):
    client, person = client_of(staff("admin")), staff()
    fields = token_on(client, "/accounts/me/") | {"role": "expert", "scope": ""}
    client.post(f"/people/{person.pk}/roles/", fields)
    client.post(f"/people/roles/{person.roles.get().pk}/revoke/", fields)
    client.post(f"/people/{person.pk}/roles/", fields)
    assert person.roles.get().name == "expert"


def test_a_repeat_of_a_form_that_never_got_its_answer_is_not_carried_out(client_of, monkeypatch):
    monkeypatch.setattr(repeats, "WAIT_SECONDS", 0.5)
    client = client_of(staff())
    fields = token_on(client, "/accounts/me/") | {"purpose": "Sync"}
    client.post("/accounts/me/", fields)
    Submission.objects.update(answer=None)
    assert client.post("/accounts/me/", fields).status_code == 409
    assert ApiToken.objects.count() == 1

    Submission.objects.update(expires_at=timezone.now() - timedelta(days=1))
    repeats.forget_old()
    assert not Submission.objects.exists()


def test_a_ballot_leaves_no_submission(client_of):
    client = client_of(students_of(teach())[0])
    open_round()
    path = f"/rate/{Box.objects.get().pk}/"
    client.post(path, token_on(client, path) | {"q1": 5, "q2": 5, "overall": 5})
    assert (Box.objects.get().count, Submission.objects.count()) == (1, 0)


def test_a_form_sent_signed_out_leads_back_to_its_page_and_never_to_another_site(client, client_of):
    answer = client.post("/chase/remind/", headers={"Referer": "http://testserver/chase/?q=a"})
    unsent = QueryDict(answer.url.partition("?")[2])["next"]
    signed_in = client_of(staff())
    assert 'href="/chase/?q=a"' in signed_in.get(unsent).text
    assert "example.org" not in signed_in.get("/unsent/?back=//example.org/").text


class Profile(EditGuard, forms.Form):
    name = forms.CharField()
    is_active = forms.BooleanField(required=False)


def test_a_stale_form_comes_back_with_the_other_persons_change_and_keeps_what_was_typed():
    shown = Profile(initial={"name": "Li", "is_active": True})
    now = {"name": "Li", "is_active": False}
    stale = Profile({"name": "Li Na", "is_active": "on", "seen": shown.stamp}, initial=now)
    assert list(stale.errors) == ["is_active"]
    assert (stale["name"].value(), stale["is_active"].value()) == ("Li Na", False)
    assert Profile({"name": "Li Na", "seen": stale.stamp}, initial=now).is_valid()

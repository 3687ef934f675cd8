import re
from datetime import timedelta

import pytest
from django.contrib.auth.hashers import make_password
from django.test import Client
from django.utils import timezone

from accounts import tasks
from accounts.api import tokens
from accounts.models import Person, ResetAddress
from accounts.sign_in import activation, recovery
from tests.factories import StudentFactory, staff

OLD, NEW = "the phrase that was lost", "a long unusual phrase"


@pytest.fixture(autouse=True)
def with_mail(settings, db):
    settings.EMAIL_HOST, settings.PUBLIC_URL = "mail", "https://pingjiao.example.edu"


def activated(person):
    return activation.activate(person.code, activation.issue([person], None)[0][1], OLD)


@pytest.fixture
def student():
    return activated(StudentFactory(email="li@example.edu"))


def ask(code, **headers):
    page = Client().post("/accounts/reset/", {"id": code}, headers=headers)
    tasks.send_emails()
    return re.sub(r'name="csrfmiddlewaretoken" value="\w+"', "", page.text)


def link_in(message):
    return re.search(r"^https://pingjiao\.example\.edu(/\S+)$", message.body, re.M)[1]


def choose(client, link, password=NEW):
    return client.post(link, {"password": password, "password_again": password}, follow=True)


def test_the_worker_sends_a_link_that_works_once(client, student, mailoutbox):
    client.post("/accounts/reset/", {"id": student.code}, headers={"Host": "other.example"})
    assert mailoutbox == []
    tasks.send_emails(), tasks.send_emails()
    [message] = mailoutbox
    assert message.to == ["li@example.edu"]
    assert "too common" in choose(client, link_in(message), "password").text
    assert "Your account is ready" in choose(client, link_in(message)).text
    assert "has been used" in choose(Client(), link_in(message), OLD).text
    assert Person.objects.get().check_password(NEW)


def test_a_new_password_ends_other_sessions_and_tokens(client, client_of, student, mailoutbox):
    elsewhere, secret = client_of(student), tokens.create(student, "Script")
    ask(student.code)
    choose(client, link_in(mailoutbox[0]))
    assert (elsewhere.get("/").status_code, tokens.owner(secret)) == (302, None)


def test_a_link_expires(client, student, mailoutbox, settings):
    ask(student.code)
    settings.PASSWORD_RESET_TIMEOUT = -1
    assert "has expired" in choose(client, link_in(mailoutbox[0])).text


def test_the_answer_is_the_same_whoever_the_id_belongs_to(student, mailoutbox):
    gone = activated(StudentFactory(email="gone@example.edu"))
    Person.objects.filter(pk=gone.pk).update(is_active=False)
    assert len({ask(code) for code in (student.code, gone.code, StudentFactory().code, "nobody")}) == 1
    assert len(mailoutbox) == 1


def test_links_are_sent_a_pause_apart_and_the_time_of_asking_is_forgotten(student, mailoutbox):
    ask(student.code), ask(student.code)
    assert len(mailoutbox) == 1
    ResetAddress.objects.update(asked_at=timezone.now() - recovery.PAUSE - timedelta(seconds=1))
    tasks.forget_sign_in_times()
    assert ResetAddress.objects.get().asked_at is None
    ask(student.code)
    assert len(mailoutbox) == 2


def test_the_office_cannot_take_an_account_over_by_changing_its_address(client_of, student, mailoutbox):
    office, admin = client_of(staff("office")), staff("admin")
    for person in (student, admin):
        office.post(
            f"/people/{person.pk}/", {"name": "N", "kind": person.kind, "email": "office@example.edu"}
        )
    assert Person.objects.filter(email="office@example.edu").count() == 2
    activated(admin)
    ask(student.code), ask(admin.code)
    assert mailoutbox == []


def test_people_confirm_an_address_with_their_password(client_of, mailoutbox):
    admin = staff("admin", password=make_password(OLD))
    client, address = client_of(admin), {"email": "me@example.edu"}
    assert "not your password" in client.post("/accounts/me/email/", {**address, "old_password": "x"}).text
    page = client.post("/accounts/me/email/", {**address, "old_password": OLD}, follow=True)
    assert "can be sent to me@example.edu" in page.text
    ask(admin.code)
    assert mailoutbox[0].to == ["me@example.edu"]


@pytest.mark.parametrize("missing", ["EMAIL_HOST", "PUBLIC_URL"])
def test_without_mail_or_a_public_address_people_are_sent_for_a_code(client, settings, missing):
    setattr(settings, missing, "")
    assert "/accounts/reset/" not in client.get("/accounts/login/").text
    assert client.get("/accounts/reset/").url == "/accounts/activate/"

"""Forms that sign someone in, sent twice."""

import re

import pytest
from django.contrib.auth.hashers import make_password
from django.test import Client

from accounts.models import Person
from accounts.sign_in import activation, first_admin, recovery
from tests.factories import StudentFactory

pytestmark = pytest.mark.django_db
PASSWORD = "a long unusual phrase"
NEW = {"password": PASSWORD, "password_again": PASSWORD}


def activating():
    [(student, code)] = activation.issue([StudentFactory()], None)
    return "/accounts/activate/", {"id": student.code, "code": code, **NEW}


def resetting():
    recovery.accept_address(student := StudentFactory(email="li@example.edu"))
    return re.search(r"/accounts/\S+", recovery.wording(student).text)[0], NEW


def setting_up():
    return first_admin.link(), {"id": "007", "name": "First", **NEW}


def signing_in():
    student = StudentFactory(password=make_password(PASSWORD))
    return "/accounts/login/", {"username": student.code, "password": PASSWORD}


@pytest.mark.parametrize("scene", [activating, resetting, setting_up, signing_in])
@pytest.mark.parametrize("first_answer_arrived", [True, False])
def test_the_second_tap_succeeds_too(scene, first_answer_arrived):
    (address, data), phone = scene(), Client(enforce_csrf_checks=True)
    assert phone.post(address, data).status_code == 403
    token = re.findall(r'name="csrfmiddlewaretoken" value="(\w+)"', phone.get(address).text)[-1]
    data, before = {**data, "csrfmiddlewaretoken": token}, phone.cookies["csrftoken"].value
    assert phone.post(address, data).url == "/"
    if not first_answer_arrived:
        phone.cookies.clear()
        phone.cookies["csrftoken"] = before
    assert phone.post(address, data).url == "/"
    assert phone.get("/api/v1/").json()["id"] == Person.objects.get().code


@pytest.mark.parametrize("scene", [activating, resetting, setting_up])
def test_another_password_is_no_second_tap_and_counts_toward_the_lockout(scene, settings):
    (address, data), other = scene(), Client()
    settings.AXES_FAILURE_LIMIT = 2
    Client().post(address, data)
    for _ in range(2):
        other.post(address, {**data, **dict.fromkeys(NEW, "some other phrase")})
    assert other.post(address, data).status_code == 429
    assert other.get("/api/v1/").status_code == 401

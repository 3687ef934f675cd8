import re
from datetime import timedelta

import pytest
from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.utils import timezone

from accounts.models import ActivationCode, Person
from accounts.sign_in import activation, first_admin
from campus.models import Enrolment
from tests.factories import DepartmentFactory, SectionFactory, StudentFactory, staff

pytestmark = pytest.mark.django_db
PASSWORD = "a long unusual phrase"


def activate(client, person, code, password=PASSWORD):
    data = {"id": person.code, "code": code, "password": password, "password_again": password}
    return client.post("/accounts/activate/", data)


def sign_in(client, person, password=PASSWORD):
    return client.post("/accounts/login/", {"username": person.code, "password": password})


@pytest.fixture
def student():
    return StudentFactory()


@pytest.fixture
def code(student):
    return activation.issue([student], None)[0][1]


def test_an_imported_person_cannot_sign_in_before_activating(client, student):
    for guess in ("", "!", student.code):
        assert sign_in(client, student, guess).status_code == 200


def test_a_code_sets_the_password_once_however_it_is_typed(client, student, code):
    assert activate(client, student, f" {code.lower().replace('-', ' ')} ").status_code == 302
    assert "do not match" in activate(client, student, code, "another long phrase").text
    assert sign_in(client, student).status_code == 302
    assert Person.objects.get().password.startswith("argon2$argon2id$v=19$m=19456,t=2,p=1")


def test_a_code_works_for_its_own_person_only_and_until_it_expires(client, student, code):
    assert "do not match" in activate(client, StudentFactory(), code).text
    ActivationCode.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "do not match" in activate(client, student, code).text


def test_a_weak_password_does_not_use_the_code_up(client, student, code):
    assert "too common" in activate(client, student, code, "password").text
    assert activate(client, student, code).status_code == 302


def test_wrong_passwords_lock_the_account_but_not_its_address(client, student, code):
    classmate = StudentFactory()
    activate(client, student, code)
    activate(client, classmate, activation.issue([classmate], None)[0][1])
    for _ in range(settings.AXES_FAILURE_LIMIT):
        sign_in(client, student, "wrong")
    assert sign_in(client, student).status_code == 429
    assert sign_in(client, classmate).status_code == 302


def test_a_new_code_lifts_a_lockout(client, student, code, settings):
    settings.AXES_FAILURE_LIMIT = 2
    assert [sign_in(client, student, "wrong").status_code for _ in range(2)] == [200, 429]
    activate(client, student, code)
    assert sign_in(client, student).status_code == 302


def test_changing_a_password_needs_the_old_one_and_ends_other_sessions(client_of):
    person = staff(password=make_password("old"))
    here, elsewhere = client_of(person), client_of(person)

    def change(old, new):
        return here.post(
            "/accounts/me/password/", {"old_password": old, "password": new, "password_again": new}
        )

    assert "not your password" in change("guess", PASSWORD).text
    assert "too similar" in change("old", f"{person.code}ab").text
    assert change("old", PASSWORD).status_code == 302
    assert (here.get("/").status_code, elsewhere.get("/").status_code) == (200, 302)
    assert sign_in(elsewhere, person).status_code == 302


def test_each_class_has_its_slips_on_pages_of_its_own(client_of):
    for class_name in "ABA":
        StudentFactory(class_name=class_name)
    page = client_of(staff("office")).post("/codes/", {}).text
    assert [part.count("data-for") for part in page.split("break-before: page")] == [2, 1]


def test_the_office_cannot_issue_codes_that_would_open_more_than_it_sees(client_of, student):
    staff("admin"), staff("office")
    page = client_of(staff("office", password="set")).post("/codes/", {})
    assert re.findall(r'data-for="(\w+)"', page.text) == [student.code]


def test_a_departments_office_issues_codes_to_its_own_people(client_of):
    own, from_roster = StudentFactory(department=DepartmentFactory()), StudentFactory()
    Enrolment.objects.create(section=SectionFactory(), student=from_roster)
    StudentFactory(department=DepartmentFactory(name="Nursing")), staff("expert")
    page = client_of(staff("office", scope=own.department)).post("/codes/", {})
    assert re.findall(r'data-for="(\w+)"', page.text) == [own.code, from_roster.code]


def test_codes_already_handed_out_survive_a_second_batch(client, client_of, student, code):
    StudentFactory()
    client_of(staff("office")).post("/codes/", {})
    assert activate(client, student, code).status_code == 302


def test_the_first_administrators_link_works_once(client):
    link = first_admin.link()
    assert client.get(link[:-2] + "x/").status_code == 404
    data = {
        "id": "007",
        "name": "First",
        "password": PASSWORD,
        "password_again": PASSWORD,
        "runs_evaluation": "on",
    }
    assert client.post(link, data).status_code == 302
    assert Person.objects.get().grants == {("admin", None), ("office", None)}
    assert client.post(link, {**data, "id": "008"}).status_code == 404
    assert first_admin.link() is None

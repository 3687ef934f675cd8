import re

import pytest

from accounts.models import Person, Role
from accounts.sign_in import activation, recovery
from common.errors import Refusal
from tests.factories import DepartmentFactory, StudentFactory, staff, students_of, teach
from tests.imports.pages import press, upload

pytestmark = pytest.mark.django_db
PASSWORD = "a long unusual phrase"


def code_for(person, issuer=None):
    return activation.issue([person], issuer)[0][1]


@pytest.mark.parametrize("way", ["page", "import"])
@pytest.mark.parametrize("role", ["admin", "office", "expert"])
def test_a_slip_does_not_open_a_role_given_after_it(client_of, way, role):
    person, admin = staff("teacher"), client_of(staff("admin", "office", password="set"))
    code = code_for(person, staff("office"))
    if way == "page":
        admin.post(f"/people/{person.pk}/roles/", {"role": role})
    else:
        press(
            admin,
            upload(admin, "people", f"id,name,kind,roles\n{person.code},{person.name},staff,{role}"),
            "import",
        )
    with pytest.raises(Refusal, match="before you were given a new role"):
        activation.activate(person.code, code, PASSWORD)
    assert "no longer works" in admin.get(f"/people/{person.pk}/").text
    assert person in activation.without_code(Person.objects.all())
    assert activation.activate(person.code, code_for(person), PASSWORD) == person


def test_a_role_given_while_the_office_makes_slips_is_not_opened_either():
    person = staff("admin")
    with pytest.raises(Refusal, match="new role"):
        activation.activate(person.code, code_for(person, staff("office")), PASSWORD)


def test_becoming_a_teacher_spares_the_slip():
    code = code_for(person := staff())
    Role.objects.create(person=person, name="teacher")
    assert activation.activate(person.code, code, PASSWORD) == person


def test_an_address_from_the_office_does_not_open_a_later_role():
    person = staff(email="entered-by-the-office@example.edu")
    activation.activate(person.code, code_for(person), PASSWORD)
    assert recovery.can_reach(person)
    Role.objects.create(person=person, name="admin")
    assert not recovery.can_reach(person)
    recovery.set_address(person, "own@example.edu")
    activation.activate(person.code, code_for(person), PASSWORD)
    assert recovery.can_reach(person)


def test_a_departments_slips_include_those_whom_only_a_roster_names(client_of):
    assignment = teach(2)
    Person.objects.update(department=None)
    StudentFactory(), StudentFactory(department=DepartmentFactory(name="Nursing"))
    chosen = {"department": assignment.section.department_id, "kind": "student"}
    page = client_of(staff("office")).post("/codes/", chosen).text
    assert set(re.findall(r'data-for="(\w+)"', page)) == {one.code for one in students_of(assignment)}


@pytest.mark.parametrize(
    ("public", "host", "printed"),
    [
        ("https://pingjiao.example.edu", "127.0.0.1:8000", ["https://pingjiao.example.edu"]),
        ("", "pingjiao.example.edu:8000", ["http://pingjiao.example.edu:8000"]),
        ("", "127.0.0.1:8000", []),
        ("", "localhost", []),
        ("", "[::1]:8000", []),
    ],
)
def test_a_slip_has_an_address_and_a_qr_code_that_a_phone_can_open(
    client_of, settings, public, host, printed
):
    settings.PUBLIC_URL = public
    StudentFactory()
    page = client_of(staff("office")).post("/codes/", {}, headers={"Host": host}).text
    assert re.findall(r"(http\S+)/accounts/activate/", page) == printed
    assert ('href="#qr-code"' in page, "this computer only" in page) == (bool(printed), not printed)

import pytest

from accounts.models import Person
from tests.imports.samples import roster

pytestmark = pytest.mark.usefixtures("class_of_two")


def test_a_roster_asks_before_a_student_teaches_and_the_role_ends_with_the_teaching(load, refused):
    file, roles = roster("B,C,Maths,Science,S1,Wu,S2,Wu"), Person.objects.get(code="S1").roles
    assert "--student-teaches S1=yes" in refused("roster", file)
    assert "Give the teacher's" in refused("roster", file, answers={"student-teaches": "no"})
    load("roster", file, answers={"student-teaches:S1": "yes"})
    assert (load("roster", file).has_changes, roles.filter(name="teacher").exists()) == (False, True)
    load("roster", roster("B,C,Maths,Science,T1,Li,S2,Wu"), remove_missing=True)
    assert not roles.filter(name="teacher").exists()

import pytest

from accounts.models import Person
from tests.factories import CourseFactory, DepartmentFactory, publish, staff, teach
from tests.reports.colleges import classes_in, spring

pytestmark = pytest.mark.django_db


def found(client, text):
    page = client.get("/results/search/", {"q": text}).context
    return [teacher for teacher, _url in page["teachers"]], page["courses"], list(page["table"].data)


def test_it_finds_teachers_courses_and_classes_in_every_term(client_of):
    course, teacher = CourseFactory(name="机械制图", code="ME7"), staff("teacher", name="王小明")
    autumn, later = teach(course=course, teacher=teacher), teach(course=course, term=spring(), code="X-9")
    Person.objects.filter(enrolments__section=later.section).update(class_name="机电2501")
    office = client_of(staff("office"))
    assert found(office, " 小明 ") == ([teacher], [], [autumn])
    assert found(office, "制图") == found(office, "me7") == ([], [course], [later, autumn])
    assert found(office, "x-9") == found(office, "机电2501") == ([], [], [later])
    assert found(office, "%") == found(office, "Student") == ([], [], [])


def test_a_leader_finds_nothing_outside_their_scope(client_of):
    outside = teach(department=DepartmentFactory(name="Nursing"))
    leader = client_of(staff("leader", scope=DepartmentFactory()))
    for text in (outside.teacher.name, outside.section.course.name, outside.section.code):
        assert found(leader, text) == ([], [], [])


def test_whatever_it_finds_opens_even_without_results(client_of):
    [scored] = classes_in("Mechanics", 4)
    [guest] = classes_in(
        "Mechanics", 1, teacher=staff("teacher", department=DepartmentFactory(name="Nursing"))
    )
    publish()
    teach(term=spring())
    leader = client_of(staff("leader", scope=DepartmentFactory()))
    page = leader.get("/results/search/?q=Staff").context
    paths = [url for _teacher, url in page["teachers"]] + [
        f"/results/classes/{one.pk}/" for one in page["table"].data
    ]
    assert [leader.get(path).status_code for path in paths] == [200] * 6
    assert "80.00" in leader.get(f"/results/classes/{scored.pk}/").text
    assert "20.00" not in leader.get(f"/results/classes/{guest.pk}/").text

import pytest

from accounts.models import Role
from evaluation.models import Box
from nnmodel.predictions import stored_predictions
from tests import factories
from tests.nnmodel.classes import later_term, rated_class


def assignments(person, term):
    return {prediction.assignment for prediction in stored_predictions.visible_to(person, term)}


def test_a_departments_office_sees_its_own_teachers_wherever_they_teach(term, model):
    arts = factories.DepartmentFactory(name="Arts")
    on_loan = rated_class(teacher=factories.staff("teacher", department=arts))
    homeless = rated_class(teacher=factories.staff("teacher", department=None), department=arts)
    rated_class(teacher=factories.staff("teacher"), department=arts)
    stored_predictions.refresh(term)

    assert assignments(factories.staff("office", scope=arts), term) == {on_loan, homeless}


def test_nobody_sees_a_prediction_of_their_own_teaching(client_of, term, visited, model):
    own, *others = visited
    Role.objects.create(person=own.teacher, name="office")

    assert assignments(own.teacher, term) == set(others)
    for address in ("/predictions/", "/predictions/?export=csv", "/api/v1/predictions/"):
        assert own.section.code not in client_of(own.teacher).get(address).text


@pytest.mark.parametrize("role", ["teacher", "expert", "leader", "assistant", "admin"])
def test_other_roles_see_none(client_of, term, model, role):
    person = factories.staff(role)

    assert assignments(person, term) == set()
    assert client_of(person).get("/predictions/").status_code == 403
    assert client_of(person).get("/api/v1/predictions/").status_code == 403


def test_the_table_starts_with_the_lowest_and_sorts_and_searches(client_of, office, visited, model):
    def shown(**query):
        return list(client_of(office).get("/predictions/", query).context["table"].data)

    points = [prediction.predicted for prediction in shown()]
    assert len(points) == 12
    assert points == sorted(points)
    assert [prediction.predicted for prediction in shown(sort="-predicted")] == points[::-1]
    assert [prediction.assignment for prediction in shown(q=visited[3].section.code)] == [visited[3]]


def test_the_measured_error_is_shown_to_those_who_cannot_open_the_model(client_of, model):
    person = factories.staff("office", scope=factories.DepartmentFactory())

    page = client_of(person).get("/predictions/").text

    assert f"typically off by {model.validation.rmse:.2f} points" in page
    assert "never part of a grade" in page
    assert "/models/" not in page


def test_an_empty_page_says_that_a_model_is_needed(client_of, office, term):
    assert "has trained a model" in client_of(office).get("/predictions/").text


def test_an_empty_page_says_that_ratings_are_needed(client_of, office, model):
    later_term()

    assert "after the students' round closes" in client_of(office).get("/predictions/").text


@pytest.mark.parametrize("change", [{"is_void": True}, {"count": 1}])
def test_a_withdrawn_box_leaves_the_predictions_and_the_card_at_once(clerk, visited, model, change):
    Box.objects.filter(subject__assignment=visited[0]).update(**change)

    for address in ("/predictions/", "/api/v1/predictions/", f"/models/{model.pk}/"):
        page = clerk.get(address).text
        assert [one.section.code in page for one in visited[:2]] == [False, True]


def test_a_model_that_knows_next_to_nothing_says_so_beside_its_predictions(clerk, model):
    model.scores["target_spread"] = model.scores["rmse"]
    model.save()

    assert "Do not rely on it." in clerk.get("/predictions/").text

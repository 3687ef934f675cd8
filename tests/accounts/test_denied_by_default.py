import pytest
from django.http import HttpResponse
from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.access import Can, scope_of
from accounts.models import RoleName
from pingjiao import urls
from tests.factories import DepartmentFactory, staff


class Undeclared(APIView):
    def get(self, request):
        return Response("secret")


urlpatterns = [
    path("undeclared/", lambda request: HttpResponse("secret")),
    path("api/undeclared/", Undeclared.as_view()),
    *urls.urlpatterns,
]


@pytest.mark.parametrize("address", ["/undeclared/", "/api/undeclared/"])
def test_a_view_that_declares_nothing_is_closed_to_every_role(client_of, settings, address):
    settings.ROOT_URLCONF = type("urlconf", (), {"urlpatterns": urlpatterns})
    assert client_of(staff(*RoleName.values)).get(address).status_code == 403


def test_every_ability_but_signing_in_names_its_roles():
    assert [ability for ability in Can if not ability.value.names] == [Can.SIGN_IN]


def test_a_departments_office_has_no_college_wide_ability(db):
    office = staff("office", scope=DepartmentFactory())
    assert not any(scope_of(office, ability) for ability in Can if ability.value.college_wide)
    assert scope_of(office, Can.RUN_ROUNDS).departments == {DepartmentFactory().pk}

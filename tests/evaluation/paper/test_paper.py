from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from evaluation.ballots import casting
from evaluation.models import Box, Rating, Receipt
from evaluation.rounds import lifecycle
from tests.factories import (
    DepartmentFactory,
    cast,
    open_round,
    questionnaire,
    staff,
    students_of,
    subject_of,
    teach,
)

pytestmark = pytest.mark.django_db


@pytest.fixture
def assignment():
    return teach(3)


@pytest.fixture
def round_(assignment):
    return open_round()


@pytest.fixture
def typist(client_of):
    return client_of(staff("assistant", scope=DepartmentFactory()))


def typed(line, **more):
    return {"questionnaire": Box.objects.get().questionnaire_id, "token": uuid4(), "line": line, **more}


def set_to_paper(typist):
    path = f"/paper/ballots/{Box.objects.get().pk}/"
    typist.post(path + "mode/")
    return path


def test_typed_ballots_go_in_without_a_name_once_each_and_never_outnumber_the_class(
    typist, assignment, round_
):
    path, first = set_to_paper(typist), typed("５０4")
    assert casting.open_tasks(students_of(assignment)[0]) == []
    for form in (first, typed("3 3 3"), typed("333")):
        assert typist.post(path, form).status_code == 302
    retried = typist.post(path, first).text
    assert ("already saved once" in retried, str(first["token"]) in retried) == (True, False)
    assert "has 3 students" in typist.post(path, typed("111")).text
    assert list(bytes(Box.objects.get().answers)) == [3, 3, 3, 3, 3, 3, 5, 0, 4]
    assert list(Receipt.objects.values_list("rater", flat=True)) == [None] * 3


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("55", "3 questions, but 2 answers"),
        ("565", "2. The answer must be"),
        ("005", "at least one indicator"),
    ],
)
def test_a_mistyped_line_is_refused_and_kept(typist, round_, line, fault):
    page = typist.post(set_to_paper(typist), typed(line)).text
    assert fault in page
    assert f'value="{line}"' in page


def test_a_long_scale_is_typed_with_spaces(typist, assignment):
    open_round(questionnaire(top=100))
    typist.post(set_to_paper(typist), typed("100 7, -"))
    assert bytes(Box.objects.get().answers) == bytes([100, 7, 0])


def test_a_box_is_online_or_on_paper_never_both(typist, assignment, round_):
    cast(students_of(assignment)[0], assignment)
    typist.post(set_to_paper(typist), typed("555"))
    assert Box.objects.values_list("is_paper", "count").get() == (False, 1)


def test_nobody_types_in_their_own_case_or_another_departments(client_of):
    own = teach(teacher=staff("teacher", "assistant"))
    open_round()
    for person in (own.teacher, staff("assistant", scope=DepartmentFactory(name="Nursing"))):
        assert client_of(person).post(f"/paper/ballots/{Box.objects.get().pk}/mode/").status_code == 404


def test_a_disputed_form_is_void_until_it_is_typed_again_even_after_the_close(
    client_of, typist, assignment, round_
):
    expert, path = staff("expert"), f"/paper/observations/{subject_of(round_, assignment, 'expert').pk}/"
    visit = {"rater": expert.code, "visited_on": timezone.localdate()}
    assert "may not rate" in typist.post(path, typed("444", **{**visit, "rater": staff("leader").code})).text
    typist.post(path, typed("144", **visit)), typist.post(path, typed("144", **visit))
    mistyped = Rating.objects.get(rater=expert, typist__roles__name="assistant")
    typist.post(path, typed("555", **{**visit, "visited_on": timezone.localdate() - timedelta(days=1)}))
    lifecycle.close_round(round_, None)

    client_of(expert).post(f"/my/ratings/{mistyped.pk}/", {"confirmation": "disputed"})
    assert not Rating.objects.filter(pk=mistyped.pk).exists()
    assert path in typist.get("/paper/").text
    typist.post(path, typed("444", **visit))
    client_of(expert).post(f"/my/ratings/{Rating.objects.latest('pk').pk}/", {"confirmation": "confirmed"})
    assert (Rating.objects.latest("pk").confirmation, bytes(Rating.objects.latest("pk").answers)) == (
        "confirmed",
        bytes([4, 4, 4]),
    )
    assert path not in typist.get("/paper/").text

import pytest
from django.utils.html import strip_tags

from common.errors import Refusal
from evaluation.models import Box, Rating
from evaluation.questionnaires.answers import FilledForm
from scoring.decisions import decisions
from scoring.models import Decision
from tests.factories import (
    DepartmentFactory,
    TermFactory,
    class_rates,
    load_ratings,
    open_round,
    publish,
    staff,
    teach,
)
from tests.scoring.terms import breakdown_page, drafted, rate, rated, set_rules

pytestmark = pytest.mark.django_db


@pytest.fixture
def office(client_of):
    return client_of(staff("office", name="Ms Registrar"))


def decide(client, assignment, action, reason="The committee's minutes", **fields):
    data = {f"{action}-{name}": value for name, value in {**fields, "reason": reason}.items()}
    return client.post(
        f"/results/decisions/{assignment.teacher_id}/", {**data, "action": action}, follow=True
    )


def test_a_void_observation_stops_counting_until_the_decision_is_withdrawn(client_of, office):
    assignment = rated(*[5] * 5)
    rate(assignment, "expert", 2)
    rating = Rating.objects.get()
    decide(office, assignment, "rating", "The wrong <b>room</b>", rating=rating.pk)
    assert publish().teachers.get().total == 100
    page = client_of(assignment.teacher).get("/my/results/").text
    assert all(text in page for text in ("An observation is void", "The wrong &lt;b&gt;room", "Ms Registrar"))
    assert rating.rater.name not in page

    decide(office, assignment, f"withdraw-{Decision.objects.get().pk}", "It was the right one")
    assert drafted(assignment).total == 80
    assert "It was the right one" in office.get("/results/decisions/").text
    assert "An observation is void" in client_of(assignment.teacher).get("/my/results/").text


def test_a_void_box_counts_nowhere_and_shows_only_its_turnout(office):
    honest = rated(*[4] * 5)
    coached = rated(*[1] * 6, teacher=honest.teacher)
    page = decide(office, honest, "box", box=Box.objects.get(count=6).pk).text
    assert drafted(coached).total == 80
    page += breakdown_page(office, honest)
    assert "declared its ballots void" in page
    assert "20.0" not in strip_tags(page)


def test_an_open_box_or_another_teachers_cannot_be_voided():
    other, assignment = rated(*[4] * 5), teach()
    open_round()
    class_rates(assignment)
    for box in (Box.objects.get(subject__assignment=one, count=5) for one in (assignment, other)):
        with pytest.raises(Refusal, match="not sealed"):
            decisions.void_box(TermFactory(), assignment.teacher, box, staff("office"), "Coached")


def test_a_replaced_observation_cannot_be_restored_beside_its_replacement():
    assignment, actor = rated(*[4] * 5), staff("office")
    rate(assignment, "expert", 2)
    rating = Rating.objects.get()
    decision = decisions.void_rating(TermFactory(), assignment.teacher, rating, actor, "Mistyped")
    retyped = {(assignment.pk, "expert"): [(rating.rater_id, FilledForm(bytes([4, 4, 4])))]}
    load_ratings(TermFactory(), rating.questionnaire, retyped, replace=True)
    with pytest.raises(Refusal, match="would count both"):
        decisions.withdraw(decision, actor, "On second thoughts")
    assert Decision.objects.get().withdrawn_at is None


def test_nobody_decides_their_own_case_or_beyond_their_scope_or_without_a_reason(client_of, office):
    assignment = rated(*[4] * 5, teacher=staff("teacher", "office"))
    rate(assignment, "expert", 2)
    rating = Rating.objects.get()
    for outsider in (assignment.teacher, staff("office", scope=DepartmentFactory(name="Nursing"))):
        assert decide(client_of(outsider), assignment, "incident").status_code == 404
    for insider in (assignment.teacher, rating.rater):
        with pytest.raises(Refusal, match="own case"):
            decisions.void_rating(TermFactory(), assignment.teacher, rating, insider, "Unfair")
    assert "required" in decide(office, assignment, "incident", " ").text
    assert not Decision.objects.exists()


def test_an_incident_caps_the_band_only_where_the_rules_say_so(office):
    assignment = rated(*[5] * 5)
    decide(office, assignment, "incident")
    assert drafted(assignment).band == "excellent"
    assert "does not change the band" in breakdown_page(office, assignment)
    set_rules(incident__highest_band="pass")
    result = drafted(assignment)
    assert (result.total, result.band, result.rank) == (100, "pass", 1)
    assert "the highest band is “Pass”" in breakdown_page(office, assignment)


def test_a_committees_band_stands_only_while_there_is_no_total(office):
    assignment = rated(*[5] * 4, students=5)
    drafted(assignment)
    assert assignment.teacher.name in office.get("/results/decisions/").text
    decide(office, assignment, "band", band="good")
    result = drafted(assignment)
    assert (result.total, result.band, result.rank) == (None, "good", None)
    assert "a committee gave the band “Good”" in breakdown_page(office, assignment)
    rate(assignment, "student", *[5] * 5, replace=True)
    assert drafted(assignment).band == "excellent"
    with pytest.raises(Refusal, match="no total"):
        decisions.give_band(TermFactory(), assignment.teacher, "fail", staff("office"), "Disliked")


def test_a_tie_at_the_quota_blocks_publishing_until_the_office_decides_it(office):
    best, *tied = rated(*[5] * 5), *(rated(4, *[5] * 4) for _ in range(3))
    set_rules(quota__share=60)  # Two places among four.
    with pytest.raises(Refusal, match="Mechanics are tied at the quota"):
        publish()
    assert "no longer open" in decide(office, best, "tie", band="good").text
    decide(office, tied[1], "tie", "Led the course reform", band="excellent")
    assert "have all been given" in decide(office, tied[0], "tie", band="excellent").text
    bands = publish().teachers.order_by("teacher").values_list("band", flat=True)
    assert list(bands) == ["excellent", "good", "excellent", "good"]
    assert "tied at the line and got no place" in breakdown_page(office, tied[0])


def test_a_tie_that_returns_to_its_total_keeps_the_decision_made_for_that_total():
    tied, office = [rated(*[5] * 5) for _ in range(2)], staff("office")
    set_rules(quota__share=50)
    for level, band in ((5, "excellent"), (4, "good"), (5, None)):
        for assignment in tied:
            rate(assignment, "student", level, *[5] * 4, replace=True)
        result = drafted(tied[0])
        if band:
            decisions.settle_tie(TermFactory(), tied[0].teacher, band, office, "The committee met")
    assert (result.band, result.quota_outcome) == ("excellent", "chosen")

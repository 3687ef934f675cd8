"""Results when assignments end, teachers move, classes rate twice and decisions come late."""

from datetime import date

import pytest
from django.utils import timezone

from accounts.models import Notice
from campus.models import Assignment
from evaluation.models import Box, Rating
from evaluation.rounds import lifecycle
from scoring.decisions import decisions
from scoring.publication import results
from tests.factories import (
    DepartmentFactory,
    TermFactory,
    class_rates,
    give_marks,
    open_round,
    publish,
    staff,
    teach,
)
from tests.scoring.terms import breakdown_page, drafted, rate, rated

pytestmark = pytest.mark.django_db


def test_the_breakdown_says_that_an_ended_assignments_marks_do_not_count(client_of):
    assignment = rated(*[4] * 5)
    give_marks(assignment, *[("30", "30")] * 5)
    assert drafted(assignment).total == 77
    Assignment.objects.update(ended_at=timezone.now())
    assert drafted(assignment).total == 80
    page = breakdown_page(client_of(staff("office")), assignment)
    assert f"marks do not: {assignment.section.code}." in page
    assert "There are no marks" not in page


def test_an_ended_assignment_stays_if_it_has_ballots_or_decisions():
    term, office = TermFactory(), staff("office")
    void, few, visited, blamed, _slip = rated(*[4] * 5), rated(4, 4), teach(0), teach(0), teach(0)
    rate(visited, "expert", 2)
    decisions.void_box(term, void.teacher, Box.objects.get(count=5), office, "Coached")
    decisions.void_rating(term, visited.teacher, Rating.objects.get(), office, "The wrong room")
    decisions.record_incident(term, blamed.teacher, office, "Missed a lesson")
    Assignment.objects.update(ended_at=timezone.now())
    kept = results.compute_draft(term, None).classes.values_list("assignment", flat=True)
    assert set(kept) == {void.pk, few.pk, visited.pk, blamed.pk}


def test_a_leader_is_not_shown_the_term_before_a_teacher_joined_their_department(client_of):
    teacher, nursing = rated(*[4] * 5).teacher, DepartmentFactory(name="Nursing")
    autumn = publish().term
    teacher.department = nursing
    teacher.save()
    spring = TermFactory(code="2025-2026-2", starts_on=date(2026, 3, 1))
    rated(*[3] * 5, teacher=teacher, term=spring)
    results.publish(spring, results.compute_draft(spring, None).fingerprint, None)
    page = client_of(staff("leader", scope=nursing)).get("/results/year/").text
    link = f"/results/teachers/{teacher.pk}/?term="
    assert [text in page for text in ("60.00", link + spring.code)] == [True] * 2
    assert [text in page for text in ("80.00", "70.00", link + autumn.code)] == [False] * 3
    assert "80.00" in client_of(staff("leader")).get("/results/year/").text


def test_two_rounds_add_up_their_invitations_and_are_named_in_the_breakdown(client_of):
    assignment = teach(5)
    for name in ("Week 8", "Week 16"):
        round_ = open_round(name=name)
        class_rates(assignment)
        lifecycle.close_round(round_, None)
    publish()
    page, code = client_of(assignment.teacher).get("/my/results/").text, assignment.section.code
    assert all(text in page for text in ("10 / 10", f"{code} · Week 8", f"{code} · Week 16"))


def test_a_correction_that_only_records_an_incident_tells_that_teacher():
    blamed, _other = rated(*[4] * 5), rated(*[4] * 5)
    publish()
    Notice.objects.all().delete()
    decisions.record_incident(TermFactory(), blamed.teacher, staff("office"), "Missed a lesson")
    publish("An incident was recorded")
    assert [notice.person for notice in Notice.objects.all()] == [blamed.teacher]

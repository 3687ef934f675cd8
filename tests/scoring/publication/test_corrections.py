from datetime import date, timedelta

import pytest
from django.utils import timezone

from accounts.models import Notice, Person
from common import revisions
from evaluation.models import Box
from scoring.calculation import freshness
from scoring.publication import results
from tests.factories import DepartmentFactory, TermFactory, class_rates, open_round, publish, staff, teach
from tests.scoring.terms import rate, rated, set_rules

pytestmark = pytest.mark.django_db


def told():
    people = set(Notice.objects.values_list("person", flat=True))
    Notice.objects.all().delete()
    return people


def test_everyone_is_told_of_a_publication_and_only_those_changed_of_a_correction(client_of):
    top, overtaken, rising = rated(*[5] * 5), rated(4, *[3] * 4), rated(*[3] * 5)
    publish()
    assert told() == {one.teacher_id for one in (top, overtaken, rising)}
    rate(rising, "expert", 5)
    publish("A form had been mislaid")
    assert "were corrected" in str(Notice.objects.first())
    assert told() == {overtaken.teacher_id, rising.teacher_id}
    listed = client_of(staff("leader")).get("/results/changes/?version=2&export=csv").text.splitlines()
    assert [line.split(",")[3:11] for line in listed[1:]] == [
        ["60.00", "73.33", "Pass", "Pass", "3", "2", "3", "2"],
        ["64.00", "64.00", "Pass", "Pass", "2", "3", "2", "3"],
    ]
    assert "60.00 → 73.33" in client_of(rising.teacher).get("/my/results/").text
    elsewhere = client_of(staff("leader", scope=DepartmentFactory(name="Nursing")))
    assert rising.teacher.name not in elsewhere.get("/results/changes/").text


def test_a_drafts_changes_hide_the_viewers_own_and_all_ranks(client_of):
    other, insider = rated(*[4] * 5), rated(*[3] * 5, teacher=staff("teacher", "office"))
    publish()
    rate(insider, "expert", 5, 5), rate(insider, "peer", 5), rate(insider, "leader", 5)
    results.compute_draft(TermFactory(), None)
    listed = client_of(insider.teacher).get("/results/changes/?export=csv").text
    assert insider.teacher.name not in listed
    assert other.teacher.name not in listed


def the_clock_seals(_assignment):
    Box.objects.update(deadline=timezone.now() - timedelta(seconds=1))


def someone_is_renamed(assignment):
    Person.objects.filter(pk=assignment.teacher_id).update(name="Renamed")
    revisions.advance_all()


@pytest.mark.parametrize(
    "change",
    [
        the_clock_seals,
        someone_is_renamed,
        lambda one: rate(one, "expert", 3),
        lambda _: set_rules(adjustment__cap=1),
    ],
)
def test_a_draft_says_when_it_is_out_of_date(client_of, change):
    assignment, office = teach(), client_of(staff("office"))
    open_round()
    class_rates(assignment)
    results.compute_draft(TermFactory(), None)
    assert "out of date" not in office.get("/results/").text
    change(assignment)
    assert "may be out of date" in office.get("/results/").text
    for path in ("/results/check-draft/", "/results/", "/results/publish/"):
        assert "is out of date" in office.get(path).text


def test_a_change_elsewhere_is_checked_once_and_then_forgotten():
    rated(*[4] * 5)
    draft = results.compute_draft(TermFactory(), None)
    revisions.advance_all()
    assert (freshness.last_known(draft), freshness.is_outdated(draft)) == (None, False)
    assert freshness.last_known(results.draft_of(TermFactory())) is False


def test_a_year_is_the_mean_of_each_terms_newest_publication(client_of):
    both = rated(*[4] * 5, teacher=staff("teacher", title="Lecturer"))
    once = rated(*[5] * 5, department=DepartmentFactory(name="Nursing"))
    publish()
    rate(both, "expert", 5)
    publish("A form had been mislaid")
    spring = TermFactory(code="2025-2026-2", starts_on=date(2026, 2, 15))
    rated(*[3] * 5, teacher=both.teacher, term=spring)
    results.publish(spring, results.compute_draft(spring, None).fingerprint, None)

    def listed(query):
        lines = client_of(staff("leader")).get(f"/results/year/?export=csv&{query}").text.splitlines()
        return [line.split(",")[5:8] for line in lines[1:]]

    assert listed("") == [["100.00", "", "100.00"], ["86.67", "60.00", "73.34"]]
    assert listed("title=Lecturer") == listed("department=Mechanics") == listed("")[1:]
    teacher = client_of(both.teacher)
    assert teacher.get("/api/v1/year-scores/").json()["results"] == []  # The spring's marks are not locked.
    assert "73.34" not in teacher.get("/my/results/?term=2025-2026-1").text
    spring.sections.update(marks_state="locked")
    assert [(row["total"], row["rank"]) for row in teacher.get("/api/v1/year-scores/").json()["results"]] == [
        ("73.34", 2)
    ]
    assert "73.34" in teacher.get("/my/results/").text
    assert (
        once.teacher.name
        not in client_of(staff("leader", scope=DepartmentFactory())).get("/results/year/").text
    )

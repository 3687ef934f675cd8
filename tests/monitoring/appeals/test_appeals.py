from datetime import timedelta

import pytest
from django.utils import timezone

from campus.marks import register
from campus.models import Section
from common.errors import Refusal
from monitoring.appeals import appeals
from monitoring.cases import teacher_panel
from monitoring.models import Appeal
from scoring.decisions import decisions
from scoring.models import ResultSet
from scoring.publication import results
from tests.factories import DepartmentFactory, TermFactory, staff
from tests.monitoring.cases import FINE, LOW, publish, told
from tests.scoring.terms import rated


@pytest.fixture
def teacher(db):
    """Also in the office. Their total is 78, and 92 without the first class."""
    person = staff("teacher", "office")
    rated(*LOW, teacher=person)
    rated(*FINE, teacher=person)
    return person


def lodge(teacher):
    return appeals.lodge(teacher, TermFactory(), "ballots", "A colleague taught that class")


def void_first_class(teacher, office):
    box = decisions.voidable_boxes(TermFactory(), teacher).earliest("pk")
    decisions.void_box(TermFactory(), teacher, box, office, "Taught by a colleague")


def test_an_upheld_appeal_leads_to_a_linked_correction(teacher, client_of):
    office = staff("office")
    publish()
    path, browser = lodge(teacher).get_absolute_url(), client_of(office)
    assert path in browser.get("/").text
    browser.post(path, {"action": "uphold", "uphold-note": "So it was"})
    assert "does not change" in browser.post(path, {"action": "compute"}, follow=True).text
    void_first_class(teacher, office)
    browser.post(path, {"action": "compute"})
    reviewed = results.draft_of(TermFactory()).fingerprint
    assert "92.00" not in client_of(teacher).get(path).text
    browser.post(path, {"action": "publish", "reviewed": reviewed, "reason": "An appeal"})
    assert Appeal.objects.get().correction.number == 2
    assert all(text in client_of(teacher).get(path).text for text in ("78.00", "92.00", "So it was"))
    assert "An appeal" in client_of(teacher).get(path).text
    assert "An appeal" not in client_of(staff("office", scope=teacher.department)).get(path).text
    assert "is published" in told(teacher)[-1]
    assert "has moved on" in browser.post(path, {"action": "publish"}, follow=True).text


def test_only_a_version_that_changed_the_teachers_result_can_be_the_correction(teacher):
    office = staff("office")
    publish()
    appeals.answer(appeals.UPHOLD, appeal := lodge(teacher), office, "So it was")
    rated(*FINE)
    publish(reason="Someone else")
    with pytest.raises(Refusal):
        appeals.link(appeal, office)
    void_first_class(teacher, office)
    corrected = publish(reason="An appeal")
    appeals.link(appeal, office)
    assert appeal.correction == corrected


def test_someone_else_answers_in_writing_and_once(teacher, client_of):
    publish()
    appeal, office = lodge(teacher), staff("office")
    elsewhere = staff("office", scope=DepartmentFactory(name="Arts"))
    assert client_of(elsewhere).get(appeal.get_absolute_url()).status_code == 404
    for person, words in [(teacher, "I agree"), (elsewhere, "Yes"), (office, " ")]:
        with pytest.raises(Refusal):
            appeals.answer(appeals.UPHOLD, appeal, person, words)
    stale = Appeal.objects.get()
    appeals.answer(appeals.REJECT, appeal, office, "You taught it")
    with pytest.raises(Refusal, match="moved on"):
        appeals.answer(appeals.UPHOLD, stale, staff("office"), "Yes")
    with pytest.raises(Refusal, match="already appealed"):
        lodge(teacher)


def test_the_window_opens_again_only_with_a_change_to_ones_own_result(teacher):
    with pytest.raises(Refusal, match="no published result"):
        lodge(teacher)
    publish()
    ResultSet.objects.update(created_at=timezone.now() - timedelta(days=15))
    rated(*FINE)
    publish(reason="Someone else")
    with pytest.raises(Refusal, match="ended on"):
        lodge(teacher)
    void_first_class(teacher, staff("office"))
    corrected = publish(reason="A mistake")
    appeals.WITHDRAW.make(lodge(teacher), teacher)
    assert lodge(teacher).publication == corrected


def test_a_result_that_cannot_be_seen_cannot_be_appealed(teacher):
    publish(lock=False)
    with pytest.raises(Refusal, match="Lock your marks"):
        lodge(teacher)


def test_the_window_runs_from_the_day_on_which_the_marks_were_locked(teacher):
    publish(lock=False)
    ResultSet.objects.update(created_at=timezone.now() - timedelta(days=40))
    register.declare_unmarked(Section.objects.all(), staff("office"))
    (window,) = appeals.open_windows(teacher)
    assert window.closes_at.date() == timezone.localdate() + timedelta(days=14)
    Section.objects.update(marks_closed_at=timezone.now() - timedelta(days=15))
    with pytest.raises(Refusal, match="ended on"):
        lodge(teacher)


def test_an_appeal_by_the_only_office_member_waits_for_a_second_one(teacher):
    admin = staff("admin")
    publish()
    appeal = lodge(teacher)
    assert told(admin) == [
        "An appeal is waiting that nobody may decide. Give a second person the office role."
    ]
    assert (list(appeals.needing(teacher)), list(appeals.needing(staff("office")))) == ([], [appeal])


def test_the_result_pages_panel_offers_an_appeal_and_a_reply_to_the_teacher_alone(
    client_of, teacher, django_assert_num_queries
):
    term = publish().term

    def panel(viewer):
        path = "/my/results/" if viewer == teacher else f"/results/teachers/{teacher.pk}/?term={term.code}"
        return client_of(viewer).get(path).text.partition("<h2>Follow-up</h2>")[2].partition("</section>")[0]

    assert "/appeals/new/" in panel(teacher)
    assert teacher.grants  # A request has read these already.
    with django_assert_num_queries(2):
        assert "/my/replies/" in teacher_panel.render(teacher, term, teacher.pk)
    path = lodge(teacher).get_absolute_url()
    assert path in panel(staff("office"))
    page = panel(staff("leader"))
    assert ("/appeals/" in page, "/my/replies/" in page, f"/plans/new/{teacher.pk}/" in page) == (
        False,
        False,
        True,
    )


def test_an_appeal_cannot_end_while_unlocked_marks_hide_the_teachers_total(teacher, client_of):
    office, section = staff("office"), teacher.assignments.earliest("pk").section
    publish()
    appeal = lodge(teacher)
    register.unlock(section, office, "To check them")
    assert f"/marks/{section.pk}/" in client_of(office).get(appeal.get_absolute_url()).text

    def refused(step, *arguments):
        with pytest.raises(Refusal, match=f"Lock the marks of {section.code}"):
            step(*arguments)

    refused(appeals.answer, appeals.REJECT, appeal, office, "They were right")
    appeals.answer(appeals.UPHOLD, appeal, office, "So it was")
    refused(appeals.answer, appeals.REVERSE, appeal, office, "They were right")
    void_first_class(teacher, office)
    reviewed = results.compute_draft(appeal.term, office).fingerprint
    refused(appeals.publish_correction, appeal, office, reviewed, "An appeal")
    assert results.publications_of(appeal.term).count() == 1
    publish(reason="From the usual page", lock=False)
    refused(appeals.link, appeal, office)
    register.declare_unmarked(Section.objects.all(), office)
    appeals.link(appeal, office)
    assert "92.00" in client_of(teacher).get(appeal.get_absolute_url()).text


def test_no_appeal_is_lodged_against_a_correction_that_the_page_did_not_show(teacher, client_of):
    publish()
    browser = client_of(teacher)
    seen = browser.get("/appeals/new/").context["form"].stamp
    void_first_class(teacher, staff("office"))
    publish(reason="A mistake")
    page = browser.post("/appeals/new/", {"ground": "other", "statement": "78 is wrong", "seen": seen})
    assert ("has changed since" in page.text, Appeal.objects.count()) == (True, 0)

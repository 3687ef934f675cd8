"""What the pages of a corrected term tell, and to whom."""

from datetime import date

import pytest

from accounts.models import Person
from common.models import AuditEntry
from evaluation.models import Rating
from scoring.publication import results
from tests.factories import DepartmentFactory, TermFactory, publish, staff, teach
from tests.scoring.terms import rate, rated, set_rules, values

pytestmark = pytest.mark.django_db
REASON = "She was in hospital"


def publish_term(term, reason="", about=None):
    term.sections.update(marks_state="locked")
    return results.publish(term, results.compute_draft(term, None).fingerprint, None, reason, about)


def spring():
    return TermFactory(code="2025-2026-2", starts_on=date(2026, 3, 1))


def pages_of(one):
    return [
        *(f"/results/{name}" for name in ("", "dimensions/", "classes/", "changes/", "report/")),
        *(f"/results/teachers/{one.teacher_id}/{name}" for name in ("", "report/")),
        f"/results/classes/{one.pk}/",
        "/blended/",
    ]


def test_a_corrections_reason_is_for_the_colleges_office_and_the_appellant(client_of):
    appellant, other = rated(*[3] * 5), rated(*[4] * 5)
    publish()
    rate(appellant, "expert", 4)
    publish_term(TermFactory(), REASON, appellant.teacher)

    def telling(person):
        client, urls = client_of(person), [*pages_of(other), "/my/results/", "/results/publish/"]
        urls += [f"/results/teachers/{appellant.teacher_id}/report/", "/api/v1/teacher-scores/"]
        return [url for url in urls if REASON in client.get(url).text]

    for person in (other.teacher, staff("leader"), staff("office", scope=DepartmentFactory())):
        assert telling(person) == []
    assert telling(appellant.teacher) == ["/my/results/"]
    assert telling(staff("office")) == ["/results/", "/results/changes/", "/results/publish/"]
    assert REASON not in str(list(AuditEntry.objects.values()))
    page = client_of(other.teacher).get("/my/results/").text
    assert "This version corrects the one before it." in page
    assert "It changes nothing in this result." in page


def test_every_page_of_a_replaced_version_says_so(client_of):
    one, office = rated(*[3] * 5), client_of(staff("office"))
    publish()
    rate(one, "expert", 4)
    publish(REASON)
    for url in [*pages_of(one), "/results/quality/"]:
        assert "Version 2 replaces them" in office.get(f"{url}?version=1").text, url
        assert "replaces them" not in office.get(f"{url}?version=2").text, url
    assert "Version 2 replaces them" in client_of(one.teacher).get("/my/results/?version=1").text


def test_the_offices_links_to_published_results_name_the_publication(client_of):
    one, office = rated(*[3] * 5), client_of(staff("office", "leader"))
    publish()
    results.compute_draft(TermFactory(), None)
    query = "?term=2025-2026-1&amp;version=1"
    assert f"/results/teachers/{one.teacher_id}/{query}" in office.get("/results/year/").text
    assert office.get("/").text.count(f'"/results/{query}"') == 2


def test_a_signed_reports_trend_outlasts_a_correction_of_an_earlier_term(client_of):
    one, leader = rated(*[4] * 5), client_of(staff("leader"))
    publish()
    rated(*[3] * 5, teacher=one.teacher, term=spring())
    publish_term(spring())
    rate(one, "expert", 5)
    publish(REASON)
    for url in ("/results/", f"/results/teachers/{one.teacher_id}/"):
        assert "86.67" in leader.get(f"{url}?term=2025-2026-2").text
        report = leader.get(f"{url}report/?term=2025-2026-2").text
        assert ("80.00" in report, "86.67" in report) == (True, False)


def test_nothing_in_a_years_list_gives_away_a_term_outside_the_readers_scope(client_of):
    nursing = DepartmentFactory(name="Nursing")
    moved = rated(*[5] * 5).teacher
    publish()
    Person.objects.filter(pk=moved.pk).update(department=nursing)
    rated(*[4] * 5, teacher=moved, term=spring())
    colleague = rated(*[3] * 5, department=nursing, term=spring()).teacher
    publish_term(spring())

    def listed(scope):
        rows = client_of(staff("leader", scope=scope)).get("/api/v1/year-scores/").json()["results"]
        return [(row["teacher_id"], row["total"], row["rank"], row["department_rank"]) for row in rows]

    assert listed(None) == [(moved.code, "90.00", 1, 1), (colleague.code, "60.00", 2, 2)]
    assert listed(nursing) == [(colleague.code, "60.00", 2, None), (moved.code, None, None, None)]
    assert "90.00" not in client_of(staff("leader", scope=nursing)).get("/results/year/?export=csv").text


def test_the_band_table_counts_teachers_with_no_band(client_of):
    banded, unrated, leader = rated(*[4] * 5), teach(), client_of(staff("leader"))
    publish()
    assert 'No band</th><td class="num">1</td><td class="num">50.0' in leader.get("/results/report/").text
    listed = leader.get("/results/?band=none&export=csv").text
    assert (unrated.teacher.code in listed, banded.teacher.code in listed) == (True, False)


def test_the_office_sees_which_observation_it_voids(client_of):
    one = rated(*[4] * 5)
    rate(one, "expert", 2, (5, 3, 4))
    Rating.objects.filter(pk=Rating.objects.earliest("pk").pk).update(comment="<b>Speak up</b>")
    page = client_of(staff("office")).get(f"/results/decisions/{one.teacher_id}/").text
    assert all(text in page for text in ("<strong>40.00<", "<strong>90.00<", "5 3 4", "&lt;b&gt;Speak up"))


def test_the_preview_shows_a_tie_at_the_quota(client_of):
    rated(*[5] * 5), rated(*[5] * 5)
    admin = client_of(staff("admin"))
    assert "ied at the quota" not in admin.post("/rules/preview/", values()).text
    page = admin.post("/rules/preview/", values(quota__share=50)).text
    assert "would be tied at the quota in: Mechanics" in page
    assert "Tied at the quota</span> <strong>2</strong>" in page
    assert admin.post("/rules/", {**values(quota__share=50), "export": ""}).status_code == 200
    set_rules(quota__share=50)
    assert "would be tied at the quota" in admin.post("/rules/preview/", values(quota__share=50)).text

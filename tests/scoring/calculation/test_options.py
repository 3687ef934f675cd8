import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from accounts.models import Department
from campus.models import Section
from common.errors import Refusal
from evaluation.models import Box, Part, Round
from scoring.formulas.rules import Rules, Target
from scoring.publication import results
from scoring.rules import rule_files, rule_sets
from scoring.structures import ScoreSum
from tests.factories import DepartmentFactory, TermFactory, publish, questionnaire, staff, teach
from tests.scoring.terms import breakdown_page, drafted, rate, rated, set_rules, values

pytestmark = pytest.mark.django_db
MECHANICS, LABORATORY = Target("department", "Mechanics"), Target("course_type", "Laboratory")
DEFAULTS = rule_files.dump(Rules())


def test_a_missing_weight_can_go_to_a_named_party_and_the_breakdown_says_so(client_of):
    assignment = rated(*[5] * 5)
    rate(assignment, "expert", 2)
    set_rules(evaluation__missing_to="expert")
    assert str(drafted(assignment).total) == "70.00"
    page = breakdown_page(client_of(staff("office")), assignment)
    assert "The rest goes to “Experts”" in page
    assert "(50 × 100 + 50 × 40)" in page


def test_the_response_rate_counts_only_those_still_invited(client_of):
    assignment = rated(*[5] * 5, students=13)
    set_rules(boxes__least_response=50)
    assert drafted(assignment).total is None
    page = breakdown_page(client_of(staff("office")), assignment)
    assert "too low a response rate (5 of 13)" in page
    assert "Indicator by indicator" not in page
    left, excused, skipped = assignment.section.enrolments.all()[:3]
    left.ended_at, excused.is_excused = timezone.now(), True
    left.save(), excused.save()
    assert drafted(assignment).total is None
    Box.objects.get().skips.create(student=skipped.student)
    assert drafted(assignment).total == 100


def test_a_trimmed_box_keeps_no_sum_that_includes_its_extremes():
    assignment = rated(1, *[4] * 8, 5)
    set_rules(boxes__trim=10)
    [box] = drafted(assignment).result_set.classes.get().evidence
    assert (box.components, box.question_sums) == ({"student": ScoreSum(8, 640)}, [32, 32, 32])


def test_a_correction_keeps_a_published_box_trimmed_as_it_was():
    assignment = rated(1, *[4] * 8, 5)
    publish()
    results.compute_draft(TermFactory(), None, set_rules(boxes__trim=10))
    later = rated(1, *[4] * 8, 5)
    assert (drafted(assignment).total, drafted(later).total) == (76, 80)


def test_a_sections_marks_follow_its_department_then_its_type_then_the_college():
    nursing = DepartmentFactory(name="Nursing")
    sections = [
        teach(0, **fields).section
        for fields in (
            {"course_type": "Laboratory"},
            {"course_type": "Laboratory", "department": nursing},
            {"department": nursing},
        )
    ]
    set_rules(MECHANICS, marks__pass_mark=50)
    rule_sets.pin(TermFactory(), set_rules(LABORATORY, marks__pass_mark=70), None)
    set_rules(MECHANICS, marks__pass_mark=40)
    assert [rule_sets.for_section(section).marks.pass_mark for section in sections] == [50, 70, 60]


def test_an_override_follows_the_college_in_other_groups_and_ends_when_it_differs_in_nothing(client_of):
    teach(0)
    client, path = client_of(staff("admin")), "/rules/?for=department:Mechanics"
    client.post(path, values(bands__good=75, reason="Their own"))
    client.post("/rules/", values(adjustment__cap=1, reason="Everyone's"))
    own = rule_sets.current().rules.under(MECHANICS)
    assert (own.bands["good"], own.adjustment.cap) == (75, 1)
    assert "Mechanics · Bands · Good: 80 → 75" in client.get("/rules/versions/").text
    client.post(path, values(adjustment__cap=1, reason="No longer"))
    assert rule_sets.current().rules.overrides == {}


def test_an_edit_does_not_overwrite_a_version_saved_meanwhile(client_of):
    set_rules(adjustment__cap=1)
    page = client_of(staff("admin")).post("/rules/", values(bands__good=75, reason="Late", based_on=1)).text
    assert "Version 2 was saved while you were editing" in page


def test_an_admin_loads_a_file_that_predates_the_options_and_has_a_short_override(client_of):
    teach(0)
    older = "\n\n".join(
        t for t in DEFAULTS.split("\n\n") if not t.startswith(("[boxes", "[quota", "[incident"))
    )
    text = older.replace('missing_to = "spread"', "") + "\n[department.Mechanics.bands]\ngood = 75\n"
    upload = {"file": SimpleUploadedFile("rules.toml", text.encode()), "reason": "Regulation 12"}
    assert client_of(staff("admin")).post("/rules/versions/", upload).status_code == 302
    saved = rule_sets.current()
    assert saved.rules.under(MECHANICS).bands == {"excellent": 90, "good": 75, "pass": 60}
    assert rule_sets.import_toml(rule_files.dump(saved.rules).encode(), None) == (saved, False)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("[department.Mechanic.bands]\ngood = 75", "Mechanic” is in no roster"),
        ("[department.Mechanics.weights]\npeer = 20", "Mechanics.* add up to 105"),
        ("[department.Mechanics.bands]\ngod = 75", "bands.god is not a parameter"),
        ("[course_type.Laboratory.quota]\nshare = 20", "cannot have one"),
        ("[department]\nMechanics = 3", "as a table"),
        ("[department.Mechanics.boxes]\ntrim = 50", "less than or equal to 49"),
    ],
)
def test_a_faulty_override_is_refused(text, fault):
    teach(0, course_type="Laboratory")
    with pytest.raises(Refusal, match=fault):
        rule_sets.import_toml(f"{DEFAULTS}\n{text}".encode(), None)


def test_an_override_outlasts_its_departments_renaming_in_drafts_and_publications(client_of):
    assignment, office = rated(*[4] * 5), client_of(staff("office"))
    set_rules(MECHANICS, bands__good=70, bands__excellent=75)
    publish()
    Department.objects.update(name="Engineering")
    assert "Excellent from 75" in breakdown_page(office, assignment)
    assert drafted(assignment).band == "excellent"
    assert "[department.Engineering.bands]" in rule_files.dump(rule_sets.current().rules)


def test_an_override_that_matches_nothing_any_more_is_pointed_out(client_of):
    rated(*[5] * 5, course_type="Laboratory")
    set_rules(LABORATORY, bands__good=75)
    Section.objects.update(course_type="Lab")
    results.compute_draft(TermFactory(), None)
    office = client_of(staff("office"))
    assert "applies to nobody" in office.get("/rules/").text
    assert "Overrides that match no roster" in office.get("/results/publish/").text


def test_a_teachers_form_about_the_class_is_no_self_assessment():
    assignment = rated(*[4] * 5)
    about_class = questionnaire("The class")
    part = Part.objects.create(
        round=Round.objects.get(), party="self", questionnaire=about_class, is_anonymous=False, counts=False
    )
    subject = part.subjects.create(section=assignment.section)
    subject.ratings.create(questionnaire=about_class, rater=assignment.teacher, answers=bytes([1, 1, 1]))
    assert list(drafted(assignment).breakdown.components) == ["student"]

from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation import questionnaires
from evaluation.models import Rating
from evaluation.questions import Question
from evaluation.released import Batch
from evaluation.surveys.kinds import KINDS
from monitoring.surveys import figures
from tests.evaluation.surveys.builders import answer, close, result_url, state, subject, survey
from tests.factories import DepartmentFactory, staff, students_of, teach

KIND = KINDS["learning-state"]
FORM = questionnaires.unsaved(
    "Form", [Question("study_plan", "Plan", Decimal(1)), Question("life_mood", "Mood", Decimal(1))]
)


def held(assignment, forms):
    about = subject(round_ := survey(KIND.key), section=assignment.section)
    for student, form in zip(students_of(assignment), forms, strict=False):
        answer(student, about, form)
    close(round_)
    return about


def test_the_form_says_that_it_is_named_and_voluntary_and_marks_the_named_questions(client_of):
    assignment = teach()
    page = client_of(students_of(assignment)[0]).get(f"/answer/{subject(survey(KIND.key)).pk}/").text
    assert "voluntary, and it is not anonymous" in page
    assert page.count(">Named</span>") == 10
    assert "<textarea" not in page


def test_only_study_answers_are_kept_under_a_name(db):
    held(teach(), [state(2, 3, 4), state(0, 3, 4)])
    assert bytes(Rating.objects.get().answers) == bytes([2] * 10 + [0] * 9)


def test_help_is_judged_from_study_alone_and_named_to_the_teacher_alone(client_of):
    assignment = teach(6)
    about = held(assignment, [state(2, 5, 5), state(3, 1, 1), [1] * 4 + [0] * 6 + [1] * 9, *[state()] * 3])
    struggling = students_of(assignment)[0]
    in_need = client_of(assignment.teacher).get(result_url(about)).context["in_need"]
    assert [(one.student, one.study_index) for one in in_need] == [(struggling, 2)]
    for role in ("office", "leader"):
        page = client_of(staff(role)).get(result_url(about))
        assert (page.status_code, struggling.code in page.text) == (200, False)
    for outsider in (staff("teacher"), staff("leader", scope=DepartmentFactory(name="Arts"))):
        assert client_of(outsider).get(result_url(about)).status_code == 404


def test_nothing_is_shown_while_the_survey_is_open(client_of):
    assignment = teach()
    about = subject(survey(KIND.key))
    for student in students_of(assignment):
        answer(student, about, state(1))
    teacher = client_of(assignment.teacher)
    assert teacher.get(result_url(about)).status_code == 404
    assert assignment.section.code not in teacher.get("/survey-results/").text


def test_four_forms_show_no_average_and_four_answers_no_mean(client_of):
    assignment = teach()
    teacher = client_of(assignment.teacher)
    few = teacher.get(result_url(held(assignment, [state(1)] * 4))).context
    assert (few["result"].means, few["result"].score, len(few["in_need"])) == ({}, None, 4)
    reticent = teacher.get(result_url(held(assignment, [state(3, 0), *[state(3, 1)] * 4]))).context["result"]
    assert (reticent.means["life_money"], reticent.score) == (None, 3)


def test_the_index_has_a_level_and_a_trend(client_of):
    assignment = teach()
    held(assignment, [state(2, 2)] * 5)
    page = client_of(assignment.teacher).get(result_url(held(assignment, [state(5, 3)] * 5)))
    assert [one.score for one in page.context["history"]] == [2, Decimal("4.11")]
    assert page.context["level"] == "Good"
    assert 'aria-label="Trend"' in page.text


def test_a_students_private_answers_change_nothing_that_is_shown_while_the_rounded_means_hold(client_of):
    """So neither an index nor a second look, with one more student, can be solved for them."""
    assignment = teach(12)
    teacher, shown = client_of(assignment.teacher), set()
    for life in range(1, 6):
        about = held(assignment, [state(1, life, life), *[state(4, 3, 3)] * 11])
        page = teacher.get(result_url(about))
        download = teacher.get(result_url(about), {"download": "questions.csv"}).content
        shown.add((page.context["result"].score, repr(page.context["in_need"]), download))
    assert len(shown) == 1


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(0, 5)), min_size=5, max_size=40))
def test_a_private_mean_is_the_nearest_half_point_of_at_least_five_answers(forms):
    means = figures.means_of(KIND, Batch(1, 1, 1, "", FORM, np.array(forms, np.uint8), 5, 0))
    moods = [mood for _plan, mood in forms if mood]
    if len(moods) < 5:
        assert means["life_mood"] is None
    else:
        assert means["life_mood"] * 2 % 1 == 0
        assert float(means["life_mood"]) == pytest.approx(np.mean(moods), abs=0.2501)
    shown = [mean for mean in means.values() if mean]
    assert min(shown) <= figures.score_of(KIND, FORM.indicators, means) <= max(shown)

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from common.errors import Refusal
from evaluation.models import Box
from evaluation.questionnaires import versions
from evaluation.questionnaires.questions import Question
from nnmodel.datasets import class_samples, profiles
from nnmodel.datasets.training_sets import LeftOut, Omission
from tests import factories
from tests.nnmodel.classes import (
    later_term,
    observer_rates,
    packed,
    rated_class,
    students_rate,
    visited_classes,
)


def selected(*terms):
    return class_samples.select(class_samples.visited_classes(terms))


def test_a_sample_is_the_students_means_and_the_experts_mean_in_points(term):
    assignment = rated_class([(5, 1, 1)] * 3 + [(4, 2, 1)] * 2, overall=5)
    observer_rates(assignment, 4)
    observer_rates(assignment, 0)
    observer_rates(assignment, 1, party="peer")

    samples = selected(term).samples

    assert samples.columns == {"q1": [92], "q2": [28]}
    assert samples.target == [90]
    assert samples.groups == [assignment.teacher_id]
    assert samples.target_limits == (20, 100)


def test_the_experts_form_may_have_a_scale_of_its_own(term):
    observer_rates(rated_class(), 7, factories.questionnaire("Visit", top=10))

    samples = selected(term).samples

    assert (samples.target, samples.target_limits) == ([70], (10, 100))


def test_boxes_are_pooled_without_one_in_which_too_few_answered_an_indicator(term):
    assignment = rated_class([(5, 1, 1)] * 4 + [(5, 0, 1)], overall=4)
    students_rate(assignment, [(2, 4, 1)] * 10, round_name="Midterm")

    assert selected(term).samples.columns == {"q1": [40], "q2": [80]}


def test_a_figure_is_the_mean_of_its_answers_or_blank_under_the_floor(term):
    rated_class()

    @settings(suppress_health_check=[HealthCheck.too_slow], max_examples=25)
    @given(st.lists(st.integers(0, 5), min_size=5, max_size=9))
    def check(answers):
        Box.objects.update(answers=packed([(answer, 3, 0) for answer in answers]), count=len(answers))
        found = [profile.points["q1"] for profile in profiles.class_profiles([term])]
        points = [20 * answer for answer in answers if answer]
        if len(points) >= 5:
            assert found == [pytest.approx(sum(points) / len(points))]
        else:
            assert found == ([] if points else [None])

    check()


@pytest.mark.parametrize(
    "box",
    [
        {"ballots": [(4, 4, 4)] * 4},
        {"ballots": [(4, 0, 4)] * 3 + [(0, 4, 4)] * 3},
        {"ballots": [(4, 4, 4)] * 5, "deadline": timezone.now() + timedelta(days=1)},
        {"ballots": [(4, 4, 4)] * 5, "round_name": "Midterm", "kind": "formative"},
    ],
    ids=["under the floor", "each indicator under the floor", "still open", "formative"],
)
def test_a_box_that_is_withheld_or_does_not_count_gives_no_sample(term, box):
    assignment = factories.teach(students=0)
    students_rate(assignment, **box)
    observer_rates(assignment, 4)

    training_set = selected(term)

    assert len(training_set) == 0
    assert training_set.left_out == [LeftOut(Omission.NO_PROFILE, 1)]


def test_an_indicator_is_never_taken_for_a_missing_overall_question(term):
    form, _ = versions.save("Bare", [Question("q1", "Clear", Decimal(1))])
    rating = observer_rates(rated_class(), 0, form)
    rating.answers = bytes([4])
    rating.save()

    assert selected(term).left_out == [LeftOut(Omission.NO_OVERALL, 1)]


def test_versions_with_the_same_keys_and_scales_go_together_in_any_order(term):
    rated_class([(5, 1, 3)] * 5, overall=3)
    reworded = [
        Question("q2", "Two", Decimal(1)),
        Question("q1", "One", Decimal(9)),
        Question("overall", "All"),
    ]
    second, _ = versions.save("Short", reworded)
    rated_class([(2, 4, 3)] * 5, overall=3, form=second, term=later_term())

    assert selected(term, later_term()).samples.columns == {"q1": [100, 80], "q2": [20, 40]}


def test_the_questionnaire_with_most_samples_wins_and_the_rest_are_named(term):
    visited_classes(2, factories.questionnaire("Laboratory", top=10))
    visited_classes(3)

    training_set = selected(term)

    assert len(training_set) == 3
    assert training_set.left_out == [LeftOut(Omission.OTHER_INDICATORS, 2, "Laboratory")]


def test_too_few_samples_says_how_many_there_are_and_what_to_do(term):
    visited_classes(4)
    rated_class([(4, 4, 4)], overall=4)

    with pytest.raises(Refusal) as refusal:
        class_samples.gather([term])

    shortfall, advice, left_out = refusal.value.reasons
    assert shortfall == "There are 4 usable samples, and training needs at least 10."
    assert "have experts visit more classes" in advice
    assert left_out.startswith("1 class that experts rated is left out")


def test_one_teachers_classes_are_not_enough(term):
    visited_classes(10, teacher=factories.staff("teacher"))

    with pytest.raises(Refusal, match="come from 1 teacher, and training needs at least 3"):
        class_samples.gather([term])


def test_experts_who_always_say_the_same_teach_nothing(term):
    for _ in range(10):
        rated_class(overall=5)

    with pytest.raises(Refusal, match="same overall answer"):
        class_samples.gather([term])

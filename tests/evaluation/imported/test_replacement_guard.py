import pytest

from common.errors import Refusal
from evaluation.imported import replacement_guard
from evaluation.models import Box, Rating
from evaluation.questionnaires.answers import FilledForm
from scoring.decisions import decisions
from scoring.publication import results
from tests.factories import TermFactory, load_ratings, publish, questionnaire, staff, teach
from tests.scoring.terms import drafted, rate, rated, set_rules

pytestmark = pytest.mark.django_db
SIX = (5, 4, 5, 3, 4, 3)


def reimport(assignment, *levels, form=None, comment="", replace=True):
    ballots = [(None, FilledForm(bytes([level] * 3), comment)) for level in levels]
    forms = {(assignment.pk, "student"): ballots}
    return load_ratings(TermFactory(), form or questionnaire(), forms, replace=replace)


@pytest.mark.parametrize(
    "levels",
    [(*SIX, 1), (*SIX, 1, 1, 1, 1), SIX[1:], (1, *SIX[1:]), (1, 1, 1, 1, *SIX[4:])],
    ids=["one late", "four late", "one fewer", "one corrected", "four corrected"],
)
def test_a_few_ballots_may_change_until_the_box_is_published(levels):
    assignment = rated(*levels, students=12)
    drafted(assignment)
    reimport(assignment, *SIX)
    publish()
    for form in (questionnaire(), questionnaire("Other")):
        with pytest.raises(Refusal, match="fewer than 5 forms"):
            reimport(assignment, *levels, form=form)
    assert drafted(assignment).scores["student"] == 80


def test_a_replacement_must_be_far_from_every_published_version():
    assignment = rated(*SIX, students=12)
    publish()
    reimport(assignment, *SIX, *[2] * 5)
    assert str(publish("Five late forms").teachers.get().scores["student"]) == "61.82"
    reimport(assignment, *[1] * 12)
    for near in ((*SIX, 1), (*SIX, *[2] * 6)):
        with pytest.raises(Refusal, match="give those forms away"):
            reimport(assignment, *near)
    reimport(assignment, *SIX)
    assert drafted(assignment).scores["student"] == 80


def test_moving_a_published_box_to_another_questionnaire_does_not_free_it():
    assignment, other = rated(*SIX, students=7), questionnaire("Other")
    publish()
    reimport(assignment, *SIX, form=other)
    with pytest.raises(Refusal, match="give those forms away"):
        reimport(assignment, *SIX, 1, form=other)


def test_a_published_box_and_a_late_form_do_not_stand_beside_it_under_another_questionnaire():
    assignment = rated(*SIX, students=7)
    publish()
    with pytest.raises(Refusal, match="give those forms away"):
        reimport(assignment, *SIX, 1, form=questionnaire("Other"), replace=False)
    assert drafted(assignment).scores["student"] == 80


@pytest.mark.parametrize(
    ("levels", "score"),
    [((*SIX, 1), "71.43"), ((*SIX, *[1] * 6), "50.00"), ((1, *SIX[1:]), "66.67"), (SIX[1:], "76.00")],
    ids=["one late", "six late", "one corrected", "one fewer"],
)
def test_an_amended_file_under_another_questionnaire_counts_once(levels, score):
    assignment, other = rated(*SIX, students=12), questionnaire("Other")
    with pytest.raises(Refusal, match="would count twice"):
        reimport(assignment, *levels, form=other, replace=False)
    assert reimport(assignment, *levels, form=other).ballots.removed == 6
    assert str(drafted(assignment).scores["student"]) == score


def test_a_further_class_does_not_make_it_another_file():
    classes = [rated(*SIX), teach(6), teach(6)]
    forms = {(one.pk, "student"): [(None, FilledForm(bytes([n] * 3))) for n in SIX] for one in classes}
    with pytest.raises(Refusal, match="would count twice"):
        load_ratings(TermFactory(), questionnaire("Other"), forms)


def test_other_answers_to_another_questionnaire_count_as_well_though_one_class_agrees_by_chance():
    classes = [rated(*[level] * 5) for level in (5, 4, 3)]
    forms = {(one.pk, "student"): [(None, FilledForm(bytes([5] * 3)))] * 5 for one in classes}
    load_ratings(TermFactory(), questionnaire("Other"), forms)
    assert [drafted(one).scores["student"] for one in classes] == [100, 90, 80]


def test_a_class_that_mostly_gives_top_marks_can_answer_two_questionnaires():
    assignment = rated(*[5] * 8, 4, 3, students=11)
    reimport(assignment, *[5] * 9, 4, 2, form=questionnaire("Other"), replace=False)
    assert drafted(assignment).breakdown.components["student"].count == 21


def test_a_void_box_does_not_come_back_with_a_late_form_under_another_questionnaire():
    assignment = rated(*SIX, students=7)
    decisions.void_box(TermFactory(), assignment.teacher, Box.objects.get(), staff("office"), "Coached")
    with pytest.raises(Refusal, match="Withdraw that decision first"):
        reimport(assignment, *SIX, 1, form=questionnaire("Other"), replace=False)


def test_moving_a_file_does_not_empty_a_void_box_whose_class_it_has_other_ballots_for():
    void, *others = [rated(*SIX) for _ in range(3)]
    decisions.void_box(TermFactory(), void.teacher, Box.objects.earliest("pk"), staff("office"), "Coached")
    forms = {(one.pk, "student"): [(None, FilledForm(bytes([n] * 3))) for n in SIX] for one in others}
    forms[void.pk, "student"] = [(None, FilledForm(bytes([1] * 3)))] * 6
    with pytest.raises(Refusal, match="some are void"):
        load_ratings(TermFactory(), questionnaire("Other"), forms, replace=True)


def test_a_box_that_was_withheld_takes_its_late_form():
    rated(*SIX)
    short = rated(4, 4, 4, 4, students=5)
    publish()
    reimport(short, *[4] * 5)
    assert drafted(short).scores["student"] == 80


def test_corrected_comments_do_not_let_published_ballots_be_trimmed_anew():
    assignment = rated(1, *[4] * 8, 5)
    publish()
    reimport(assignment, 1, *[4] * 8, 5, comment="Typed in later")
    assert results.compute_draft(TermFactory(), None, set_rules(boxes__trim=10)).teachers.get().total == 76


def test_ballots_swapped_while_they_are_being_published_stop_the_publication():
    assignment = rated(*SIX, students=7)
    calculated = dict(Box.objects.values_list("pk", "revision"))
    reimport(assignment, *SIX, 1)
    with pytest.raises(Refusal, match="just been replaced"):
        replacement_guard.mark_published(TermFactory(), calculated)


@pytest.mark.parametrize(("levels", "name", "score"), [(SIX, "Other", 80), ([2] * 6, None, 40)])
def test_a_void_box_is_neither_moved_nor_refilled_until_the_decision_is_withdrawn(levels, name, score):
    assignment, office = rated(*SIX), staff("office")
    form = questionnaire(name) if name else questionnaire()
    decision = decisions.void_box(TermFactory(), assignment.teacher, Box.objects.get(), office, "Coached")
    assert reimport(assignment, *SIX).ballots.unchanged == 6
    for replace in (False, True):
        with pytest.raises(Refusal, match="Withdraw that decision first"):
            reimport(assignment, *levels, form=form, replace=replace)
    assert drafted(assignment).scores.get("student") is None
    decisions.withdraw(decision, office, "They were not")
    reimport(assignment, *levels, form=form)
    assert drafted(assignment).scores["student"] == score


def test_a_void_observation_does_not_come_back_under_another_questionnaire():
    assignment = rated(*SIX)
    rate(assignment, "expert", 2)
    rating = Rating.objects.get()
    decisions.void_rating(TermFactory(), assignment.teacher, rating, staff("office"), "The wrong room")
    forms = {(assignment.pk, "expert"): [(rating.rater_id, FilledForm(bytes([2, 2, 2])))]}
    with pytest.raises(Refusal, match="some are void"):
        load_ratings(TermFactory(), questionnaire("Other"), forms, replace=True)
    assert drafted(assignment).scores.get("expert") is None

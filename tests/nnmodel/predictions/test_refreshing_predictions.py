from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from common import revisions
from common.rounding import round_half_up
from evaluation.models import Box
from nnmodel.datasets import class_samples
from nnmodel.datasets.recipes import Recipe
from nnmodel.models import Prediction
from nnmodel.predictions import stored_predictions
from nnmodel.registry import promotion
from nnmodel.tasks import sweep_predictions
from nnmodel.training import runs
from scoring.publication import results
from tests import factories
from tests.nnmodel.classes import (
    later_term,
    observer_rates,
    packed,
    rated_class,
    students_rate,
    visited_classes,
)


def prediction_for(assignment):
    return Prediction.objects.filter(assignment=assignment).first()


def queries_of(work):
    with CaptureQueriesContext(connection) as captured:
        work()
    return " ".join(query["sql"] for query in captured)


def test_training_predicts_for_unvisited_classes_in_every_term(term):
    visited_classes(25)
    weak, strong = rated_class([(2, 2, 2)] * 5), rated_class([(5, 4, 5)] * 5, term=later_term())

    model = runs.train_on_terms([term])

    weak, strong = prediction_for(weak), prediction_for(strong)
    assert 20 <= weak.low < weak.predicted < weak.high < strong.low < strong.predicted <= strong.high <= 100
    assert (weak.model, weak.expert) == (model, None)
    assert list(stored_predictions.for_term(later_term())) == [strong]


def test_a_training_sample_shows_its_out_of_fold_prediction_beside_the_experts_points(term, visited, model):
    in_training_order = sorted(visited, key=lambda assignment: assignment.section.code)
    fitted = runs.fit(class_samples.gather([term]), Recipe())

    stored = [prediction_for(assignment).predicted for assignment in in_training_order]

    assert stored == [round_half_up(value) for value in fitted.out_of_fold]
    assert (prediction_for(visited[0]).expert, prediction_for(visited[-1]).expert) == (40, 100)


def test_too_few_samples_give_no_interval(term, model):
    assert set(stored_predictions.for_term(term).values_list("low", "high")) == {(None, None)}


def test_a_sample_whose_ballots_were_replaced_is_predicted_afresh(term, visited, model):
    Box.objects.filter(subject__assignment=visited[0]).update(answers=packed([(5, 4, 5)] * 6))
    twin = rated_class([(5, 4, 5)] * 6)

    stored_predictions.refresh(term)

    assert prediction_for(visited[0]).predicted == prediction_for(twin).predicted > 70


def test_only_released_boxes_that_fit_the_model_are_predicted(term, visited, model):
    rated_class([(4, 4, 4)] * 4)
    rated_class(form=factories.questionnaire("Ten points", top=10))
    students_rate(factories.teach(), [(4, 4, 4)] * 5, deadline=timezone.now() + timedelta(days=1))
    Box.objects.filter(subject__assignment=visited[0]).update(count=1, answers=packed([(4, 4, 4)]))

    stored_predictions.refresh(term)

    assert {prediction.assignment for prediction in stored_predictions.for_term(term)} == set(visited[1:])


def test_ratings_beyond_those_trained_on_are_flagged(term, model):
    beyond, within = rated_class([(1, 1, 1)] * 5), rated_class([(3, 3, 3)] * 5)

    stored_predictions.refresh(term)

    assert prediction_for(beyond).is_outside_range
    assert not prediction_for(within).is_outside_range


def test_a_second_refresh_rewrites_no_prediction(term, model):
    sql = queries_of(lambda: stored_predictions.refresh(term))

    assert 'INTO "nnmodel_prediction"' not in sql
    assert "DELETE" not in sql
    assert stored_predictions.for_term(term).count() == 12


def test_without_a_model_there_are_no_predictions(term, visited):
    stored_predictions.refresh(term)
    sweep_predictions()

    assert not stored_predictions.for_term(term)


def test_the_sweep_finds_a_box_whose_deadline_has_passed_and_a_later_visit(term, model):
    assignment = factories.teach(term=later_term())
    students_rate(assignment, [(4, 4, 4)] * 5, deadline=timezone.now())
    sweep_predictions()
    before = prediction_for(assignment)

    observer_rates(assignment, 3)
    sweep_predictions()

    after = prediction_for(assignment)
    assert (before.expert, after.expert, after.predicted) == (None, 60, before.predicted)


@pytest.mark.parametrize("reads_ballots", [False, True])
def test_the_sweep_reads_a_term_only_once_it_has_changed(term, model, reads_ballots):
    sweep_predictions()
    if reads_ballots:
        revisions.advance(term.pk)

    sql = queries_of(sweep_predictions)

    assert ('"answers"' in sql, '"fitted"' in sql) == (reads_ballots, reads_ballots)


def test_the_sweep_follows_the_models_and_the_drafts(term, visited, model):
    results.compute_draft(term, None)
    sweep_predictions()
    assert prediction_for(visited[0]).formula is not None

    second = runs.train_on_terms([term], Recipe(puts_in_use=False))
    sweep_predictions()
    promotion.put_in_use(second, None)
    sweep_predictions()
    assert prediction_for(visited[0]).model == second

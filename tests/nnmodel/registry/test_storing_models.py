from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from common.errors import Refusal
from common.models import AuditEntry
from nnmodel.datasets import class_samples, profiles
from nnmodel.datasets.recipes import Recipe
from nnmodel.models import StoredModel
from nnmodel.registry import stored_models
from nnmodel.training import runs
from tests import factories
from tests.nnmodel.classes import later_term, visited_classes


def test_a_model_records_how_and_from_what_it_was_trained(term, visited, office):
    runs.train_on_terms([term, later_term()], Recipe("autumn", "plain-bp", 7), office)

    model = stored_models.find("autumn")
    assert (model.version, model.preset, model.seed, model.trained_by) == (1, "plain-bp", 7, office)
    assert (model.source, model.scales) == ("class-profile", {"q1": 5, "q2": 5})
    assert list(model.terms.all()) == [term]
    assert model.validation == stored_models.load(model).validation
    assert AuditEntry.objects.filter(actor=office.code, subject="autumn (v1)").exists()


def test_stored_weights_predict_as_the_trained_ones_did(term, model):
    training_set = class_samples.gather([term])
    columns = profiles.as_columns(training_set.profiles)

    stored = stored_models.load(stored_models.find(model.name))

    assert stored.predict(columns).rows() == runs.fit(training_set, Recipe()).predict(columns).rows()


def test_the_same_name_makes_the_next_version_and_takes_over(term, model):
    second = runs.train_on_terms([term], Recipe(f" {model.name} "))

    assert (second.name, second.version) == (model.name, 2)
    assert stored_models.find(model.name) == second
    assert list(stored_models.in_use()) == [second]


def test_each_set_of_indicators_has_its_own_model_in_use(model):
    visited_classes(10, factories.questionnaire("Laboratory", weights=(1, 1, 1)), term=later_term())

    other = runs.train_on_terms([later_term()], Recipe("laboratory"))

    assert list(stored_models.in_use()) == [model, other]


@pytest.mark.django_db(transaction=True)
def test_trainings_that_finish_together_each_get_a_version(term, visited):
    training_set = class_samples.gather([term])
    fitted = runs.fit(training_set, Recipe())

    def store(_):
        try:
            return runs.store(training_set, fitted, Recipe(), None).version
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(store, range(4))) == [1, 2, 3, 4]
    assert stored_models.in_use().get().version == 4


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"name": " "}, "one line of 1 to 100"),
        ({"name": "a\nb"}, "one line of 1 to 100"),
        ({"name": "a" * 101}, "one line of 1 to 100"),
        ({"preset": "magic"}, "The presets are: monotone, improved-bp"),
        ({"settings": {"rate": 1}}, "no setting “Learning rate”"),
        ({"settings": {"hidden": 0}}, "It takes: 1–128"),
        ({"settings": {"hidden": "many"}}, "out of range"),
        ({"preset": "club", "settings": {"hidden": 4, "sizing": "search"}}, "contradicts"),
        ({"parent": 1, "preset": "club"}, "keeps its preset"),
        ({"seed": -1}, "seed must be"),
        ({"seed": 2**70}, "seed must be"),
    ],
)
def test_a_bad_recipe_is_refused(fields, cause):
    with pytest.raises(Refusal, match=cause):
        Recipe(**fields)


def test_weights_in_an_unknown_format_are_refused(model):
    StoredModel.objects.update(fitted={"format": 99})

    with pytest.raises(Refusal, match="cannot read the stored model"):
        stored_models.load(stored_models.find(model.name))

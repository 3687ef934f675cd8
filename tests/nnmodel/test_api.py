import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from drf_spectacular.drainage import GENERATOR_STATS
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

import nnmodel.tasks  # noqa: F401 (registers the handler, as a worker does)
from common import jobs
from common.models import Job
from nnmodel.models import Prediction
from nnmodel.training import runs
from nnmodel.urls import api_patterns
from tests.nnmodel.classes import later_term, visited_classes


@pytest.fixture
def caller(client_of, office):
    return client_of(office)


def start(caller, **body):
    return caller.post("/api/v1/models/trainings/", body, content_type="application/json")


def test_a_training_is_started_followed_and_its_predictions_read(caller, office, term):
    visited_classes(25)
    later_term()

    started = start(caller, term="2025秋", name="autumn", seed=4)
    assert (started.status_code, started.json()["state"], started.json()["model"]) == (202, "queued", None)
    jobs.run(started.json()["id"])

    job = caller.get(started["Location"]).json()
    [model] = caller.get("/api/v1/models/").json()["results"]
    assert (job["state"], job["progress"], job["model"]) == ("done", 1, model["id"])
    assert (model["name"], model["seed"], model["trained_by"]) == ("autumn", 4, office.code)
    assert (model["terms"], model["validation"]["samples"]) == ([term.code], 25)
    rows = caller.get("/api/v1/predictions/", {"term": term.code}).json()["results"]
    lowest = Prediction.objects.order_by("predicted", "pk").first()
    assert len(rows) == 25
    assert rows[0] == {
        "section": lowest.assignment.section.code,
        "teacher_id": lowest.assignment.teacher.code,
        **{field: float(getattr(lowest, field)) for field in ("predicted", "low", "high", "expert")},
        "is_outside_range": False,
        "pulls": [{"key": key, "points": points} for key, points in lowest.pulls],
        "model": model["id"],
        "rmse": model["validation"]["rmse"],
    }
    assert caller.get("/api/v1/predictions/").json()["count"] == 0


def test_a_model_trained_by_a_command_has_no_trainer(caller, model):
    assert caller.get("/api/v1/models/").json()["results"][0]["trained_by"] is None


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "0 usable samples"),
        ({"term": "1999"}, "no term 1999"),
        ({"name": "a\tb"}, "one line"),
        ({"preset": "magic"}, "not a valid choice"),
        ({"settings": [1]}, "as an object"),
        ({"source": "file"}, "needs one"),
        ({"continues": 99}, "does not exist"),
        ({"seed": "x"}, "valid integer"),
    ],
)
def test_a_training_that_cannot_work_is_refused_at_once(caller, term, body, cause):
    response = start(caller, **body)

    assert response.status_code == 400
    assert cause in response.text
    assert not Job.objects.exists()


@pytest.mark.parametrize("address", ["/api/v1/models/", "/api/v1/predictions/", "/models/", "/predictions/"])
def test_more_rows_take_no_more_queries(caller, office, term, visited, address):
    def queries():
        runs.train_on_terms([term], actor=office)
        with CaptureQueriesContext(connection) as captured:
            assert caller.get(address).status_code == 200
        return len(captured)

    before = queries()
    visited_classes(3)
    queries()

    assert queries() == before


def test_the_schema_is_valid_and_draws_no_warning():
    GENERATOR_STATS.reset()

    schema = SchemaGenerator(patterns=api_patterns).get_schema(public=True)

    validate_schema(schema)
    assert not GENERATOR_STATS
    assert "202" in schema["paths"]["/models/trainings/"]["post"]["responses"]

import io
from dataclasses import replace

import numpy as np
import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from campus.models import Measure
from common.models import Job
from common.uploads import File
from evaluation.models import Box
from evaluation.questionnaires import blended
from imports.importing import import_file
from imports.upload import Upload
from nnmodel.datasets import answer_codes, objective_figures, profiles
from nnmodel.engine.data import splits
from nnmodel.engine.presets import BLENDED, DEEP, PRESETS
from nnmodel.models import Grading, Prediction, StoredModel
from nnmodel.predictions import stored_predictions, what_if
from nnmodel.registry import cards, stored_models
from nnmodel.training import studies
from tests import factories
from tests.nnmodel.classes import later_term, rated_class, run_jobs, visited_classes


@pytest.fixture(autouse=True)
def brief_presets(monkeypatch):
    monkeypatch.setitem(PRESETS, "deep", replace(DEEP, blocks=2, hidden=8, max_epochs=40, rate=0.03))
    monkeypatch.setitem(PRESETS, "blended", replace(BLENDED, max_epochs=20))


def train(preset, *options):
    call_command(
        "model", "train", "--all-terms", "--name", preset, "--preset", preset, *options, stderr=io.StringIO()
    )
    return stored_models.find(preset)


def measure(classes, name):
    Measure.objects.bulk_create(
        Measure(section=one.section, name=name, value=50 + n) for n, one in enumerate(classes)
    )


@pytest.fixture
def deep(visited):
    measure(visited, "videos")
    return train("deep", "--keep")


def test_the_blended_preset_takes_its_own_classes_and_leaves_the_default_alone(model, visited):
    mixed = visited_classes(10, blended.questionnaire())
    measure(mixed, "quiz")
    trained = train("blended")
    assert stored_models.load(trained).input_names[20:] == ["[quiz]"]
    assert set(trained.predictions.values_list("assignment", flat=True)) == {one.pk for one in mixed}
    assert set(stored_models.in_use()) == {model, trained}
    assert model.predictions.count() == len(visited)


def test_a_questionnaire_can_be_named(visited):
    visited_classes(10, blended.questionnaire())
    assert train("monotone", "--questionnaire", blended.questionnaire().name).questionnaire.is_blended


def test_lesson_attendance_stands_in_for_the_exams(term):
    with_platform, without = factories.teach(), factories.teach()
    factories.open_round()
    for one in (with_platform, without):
        factories.class_rates(one)
        factories.give_marks(one, ("80", "70"), ("80", "缺考"))
    measure([with_platform], "attendance")
    Measure.objects.update(value=91)
    factories.publish()
    found = objective_figures.add_to(profiles.class_profiles([term]), [term])
    assert [profile.figures[objective_figures.ATTENDED] for profile in found] == [91, 50]


def test_new_measures_reach_the_predictions_and_a_term_may_lack_them(visited, clerk):
    measure(visited, "videos")
    train("blended")
    unseen = rated_class(term=later_term())
    stored_predictions.sweep()
    before = Prediction.objects.get(assignment=unseen).predicted
    export = File("platform.csv", f"section,videos\n{unseen.section.code},10\n".encode())
    import_file("measures", Upload([export], term=unseen.section.term.code))
    stored_predictions.sweep()
    assert Prediction.objects.get(assignment=unseen).predicted != before
    assert "[videos]" in clerk.get("/predictions/").text


def test_codes_are_the_classs_shares_and_keep_to_the_floor(term):
    rated_class([(5, 0, 4), (5, 0, 4), (4, 0, 4), (1, 0, 4), (5, 0, 4)])
    rated_class(
        [(5, 3, 4), *[(5, 0, 4)] * 4]
    )  # Its first indicator would solve the lone answer to the second.
    [profile] = answer_codes.add_to(profiles.class_profiles([term]))
    assert list(profile.codes.values()) == [20, 0, 0, 20, 60, *[None] * 5]


def test_every_class_gets_six_chances_that_give_its_points(deep, visited):
    unseen = rated_class([(5, 5, 5)] * 5)
    stored_predictions.sweep()
    assert {"q1", "q1(answer 5)", "[videos]"} <= set(stored_models.load(deep).input_names)
    assert Grading.objects.count() == 13
    for row in Grading.objects.all():
        assert sum(row.chances) == pytest.approx(100, abs=0.3)
        assert np.dot(row.chances, [100, 84, 68, 52, 36, 20]) / 100 == pytest.approx(
            float(row.predicted), abs=0.3
        )
    assert unseen.grading.predicted > visited[0].grading.predicted + 20
    assert visited[0].grading.chances == deep.held_out_predictions.get(assignment=visited[0]).chances
    assert not Prediction.objects.exists()


def test_grades_hide_ones_own_class_a_withdrawn_box_and_other_departments(deep, visited, client_of):
    clerk = visited[0].teacher
    clerk.roles.create(name="office")
    Box.objects.filter(subject__assignment=visited[1]).update(is_void=True)
    rows = client_of(clerk).get("/predictions/grades/?export=csv").text.splitlines()[1:]
    assert {row.split(",")[-2] for row in rows} == {one.section.code for one in visited[2:]}
    elsewhere = factories.staff("office", scope=factories.DepartmentFactory(name="Arts"))
    assert "No quality grades" in client_of(elsewhere).get("/predictions/grades/").text


def test_the_grades_take_no_more_queries_for_more_classes(deep, clerk, django_assert_num_queries):
    with CaptureQueriesContext(connection) as few:
        clerk.get("/predictions/grades/")
    count = len(few)
    visited_classes(3)
    stored_predictions.sweep()
    with django_assert_num_queries(count):
        clerk.get("/predictions/grades/")


def test_shares_of_answers_are_never_shown(visited, clerk):
    model = train("deep")
    assert [weight.key for weight in sorted(cards.card(model).weights)] == ["q1", "q2"]
    for path in (f"/models/{model.pk}/", "/predictions/", f"/predictions/what-if/{model.pk}/"):
        assert "(answer" not in clerk.get(path).text
    low, high = (what_if.predict(model, {"q1": mean, "q2": mean}).predicted for mean in (35, 95))
    assert high > low + 20


@pytest.mark.parametrize(("varied", "values"), [("depth", range(2, 11)), ("share", range(10, 100, 10))])
def test_a_comparison_runs_once_as_a_job_and_stores_no_model(deep, clerk, varied, values):
    page = f"/models/{deep.pk}/studies/"
    assert page in clerk.get(f"/models/{deep.pk}/").text
    for _twice in range(2):
        clerk.post(page, {"varied": varied, "repeats": 2})
    assert "hx-trigger" in clerk.get(page).text
    run_jobs()
    rows = Job.objects.get().result["rows"]
    assert [row["value"] for row in rows] == list(values)
    assert (len({row["ridge_rmse"] for row in rows}) == 1) == (varied == "depth")
    assert len({row["rmse"] for row in rows}) > 5
    assert len(clerk.get(f"{page}?download={varied}.csv").text.splitlines()) == 10
    assert StoredModel.objects.count() == 1


def test_a_comparison_can_be_cancelled_and_uses_no_withdrawn_box(deep, clerk, visited):
    page = f"/models/{deep.pk}/studies/"
    clerk.post(page, {"varied": "depth", "repeats": 1})
    clerk.post(page, {"cancel": "depth"})
    assert studies.latest(deep, "depth").state == "cancelled"
    Box.objects.filter(subject__assignment__in=visited[:3]).update(is_void=True)
    clerk.post(page, {"varied": "depth", "repeats": 1})
    run_jobs()
    assert "There are 9 usable samples" in clerk.get(page).text


def test_only_a_deep_model_is_compared(model, clerk):
    assert clerk.post(f"/models/{model.pk}/studies/", {"varied": "depth", "repeats": 1}).status_code == 404


@given(st.lists(st.integers(0, 9), max_size=60), st.floats(0.1, 0.9), st.integers(0, 99))
def test_a_split_keeps_each_teacher_on_one_side_and_neither_side_empty(more, share, seed):
    groups = np.array([0, 1, 2, *more])
    rows = splits.training_rows(groups, np.random.default_rng(seed), share)
    assert set(groups[rows]).isdisjoint(groups[~rows])
    assert len(set(groups[rows])) >= 2
    assert not rows.all()

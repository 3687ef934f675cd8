from fractions import Fraction

import msgspec
import pytest
from django.db.models import JSONField, Value

from reports import exports, points
from scoring.models import ResultSet, TeacherResult
from scoring.publication import teacher_breakdown
from scoring.structures import ScoreSum
from tests.factories import publish, staff
from tests.scoring.terms import drafted, rate, rated

pytestmark = pytest.mark.django_db


def test_sums_are_stored_exactly_and_rounded_only_when_shown():
    assignment = rated(*[4] * 5, 5)
    rate(assignment, "expert", 4)
    result = drafted(assignment)
    [taught] = result.result_set.classes.all()
    assert taught.evidence[-1].components == {"student": ScoreSum(6, Fraction(500))}
    assert points.component_score(taught.evidence, "student") == Fraction(250, 3)
    assert result.breakdown.components["student"].score == Fraction(250, 3)
    assert teacher_breakdown.context(result, [taught])["components"][0].score == "83.3333"


def test_json_of_another_version_or_shape_is_never_misread():
    drafted(rated(*[4] * 5))
    for stored in ({"version": 2, "data": {}}, {"version": 1, "data": {"student": []}}, {"student": "80"}):
        TeacherResult.objects.update(scores=Value(stored, JSONField()))
        with pytest.raises(msgspec.ValidationError):
            TeacherResult.objects.get()


def test_readers_take_the_components_from_the_publication(client_of, monkeypatch):
    assignment = rated(*[4] * 5)
    publication = publish()
    result = publication.teachers.get()
    result.scores["workload"] = "61.25"
    result.save()
    rules = publication.rules
    rules.weights["workload"] = 10
    monkeypatch.setattr(ResultSet, "rules", rules)
    export = exports.teacher_scores(ResultSet.objects.get(number=1))
    assert str(dict(zip(export.headers, next(iter(export.rows)), strict=True))["workload"]) == "61.25"
    office = client_of(staff("office"))
    for path in ("/results/?sort=workload", f"/results/teachers/{assignment.teacher_id}/record/"):
        assert ">61.25<" in office.get(path).text
    assert not office.get("/results/?missing=workload").context["table"].rows
    assert office.get("/results/?missing=peer").context["table"].rows

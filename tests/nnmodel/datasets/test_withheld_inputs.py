from nnmodel.datasets import profiles
from nnmodel.models import Prediction
from nnmodel.predictions import stored_predictions
from tests.factories import questionnaire
from tests.nnmodel.classes import rated_class, students_rate


def test_a_long_questionnaire_still_gives_a_profile_without_the_indicator_that_few_answered(term):
    rated_class([(1, *[4] * 9), *[(0, *[4] * 9)] * 4], form=questionnaire("Long", weights=[1] * 9))
    [profile] = profiles.class_profiles([term])
    assert list(profile.points.values()) == [None, *[80] * 8]


def test_no_pull_gives_away_a_withheld_mean(term, model):
    plain, thin = (rated_class([(1, 1, 1)] * 5) for _class in range(2))
    students_rate(thin, [(1, 1, 1), *[(1, 0, 1)] * 4], round_name="Midterm")
    stored_predictions.refresh(term)
    pulls = dict(Prediction.objects.values_list("assignment", "pulls"))
    assert (bool(pulls[plain.pk]), pulls[thin.pk]) == (True, [])

import pytest

from common.errors import Refusal
from evaluation.imported import Counts
from evaluation.models import Part, Rating
from evaluation.questionnaires.answers import FilledForm
from tests.factories import load_ratings, questionnaire, staff, teach

GOOD, POOR = FilledForm(b"\5\5\0"), FilledForm(b"\1\1\0", "Late")


@pytest.fixture
def assignment(db):
    return teach()


@pytest.fixture
def raters(db):
    return staff().pk, staff().pk


def load(assignment, forms, party="expert", form=None, **options):
    given = {(assignment.pk, party): forms}
    return load_ratings(assignment.section.term, form or questionnaire(), given, **options).ratings


def stored(party="expert"):
    ratings = Rating.objects.filter(subject__part__party=party)
    return sorted((rating.rater_id, FilledForm(bytes(rating.answers), rating.comment)) for rating in ratings)


def test_new_raters_are_added_and_equal_rows_are_separate_visits(assignment, raters):
    li, wu = raters
    load(assignment, [(li, GOOD), (li, GOOD)])
    assert load(assignment, [(wu, POOR)]) == Counts(added=1)
    assert load(assignment, [(li, GOOD), (li, GOOD)], form=questionnaire(weights=(1, 1))) == Counts(
        unchanged=2
    )
    assert stored() == [(li, GOOD), (li, GOOD), (wu, POOR)]


@pytest.mark.parametrize("forms", [[POOR], [GOOD], [GOOD] * 3])
def test_a_raters_other_forms_need_replace_which_swaps_that_partys(assignment, raters, forms):
    li, wu = raters
    load(assignment, [(li, GOOD), (li, GOOD), (wu, GOOD)])
    load(assignment, [(li, GOOD)], "peer")
    given, newer = [(li, form) for form in forms], questionnaire(weights=(1, 1))
    with pytest.raises(Refusal, match="--replace"):
        load(assignment, given, form=newer)
    load(assignment, given, form=newer, replace=True)
    assert (stored(), stored("peer")) == (given, [(li, GOOD)])
    assert load(assignment, given, form=newer, replace=True) == Counts(unchanged=len(forms))


def test_a_self_assessment_never_counts(assignment):
    load(assignment, [(assignment.teacher_id, GOOD)], "self")
    assert not Part.objects.get().counts


@pytest.mark.parametrize(
    ("party", "rater", "cause"),
    [
        ("peer", "teacher", "own teaching"),
        ("self", "other", "come from the teacher"),
        ("leader", None, "rater's ID"),
    ],
)
def test_the_rater_must_fit_the_party(assignment, raters, party, rater, cause):
    rater_id = {"teacher": assignment.teacher_id, "other": raters[0]}.get(rater)
    with pytest.raises(Refusal, match=cause):
        load(assignment, [(rater_id, GOOD)], party)


def test_a_voided_rating_stays_void_when_its_file_is_imported_again(db):
    taught, mistaken, other = teach(), staff(), staff()
    forms = [(mistaken.pk, FilledForm(bytes([1, 1, 1]))), (other.pk, FilledForm(bytes([4, 4, 4])))]
    term, target = taught.section.term, (taught.pk, "expert")
    load_ratings(term, questionnaire(), {target: forms})
    mistaken.ratings.update(is_void=True)
    load_ratings(term, questionnaire(), {target: forms})
    load_ratings(
        term, questionnaire(), {target: [forms[0], (other.pk, FilledForm(bytes([5, 5, 5])))]}, replace=True
    )
    assert (Rating.objects.get().rater, bytes(Rating.objects.get().answers)) == (other, bytes([5, 5, 5]))

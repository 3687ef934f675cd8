import pytest

from evaluation.models import Comment
from evaluation.rounds import lifecycle
from tests.factories import cast, open_round, staff, students_of, teach

pytestmark = pytest.mark.django_db


def commented(**fields):
    assignment, colleague = teach(), teach()
    round_ = open_round(**fields)
    for student, words in zip(students_of(assignment), ["Kind words", "Rude one", "", "", ""], strict=True):
        cast(student, assignment, comment=words)
    lifecycle.close_round(round_, None)
    return round_, assignment.teacher, colleague.teacher, Comment.objects.get(text="Rude one")


def test_a_teacher_hides_an_abusive_comment_and_the_office_reads_only_that(client_of):
    round_, teacher, colleague, rude = commented(kind="formative")
    own, office, path = client_of(teacher), client_of(staff("office")), f"/my/rounds/{round_.pk}/comments/"
    feedback, moderation = f"/my/feedback/{round_.pk}/", f"/rounds/{round_.pk}/comments/"
    client_of(colleague).post(path, {"comment": rude.pk})
    assert (path in own.get(feedback).text, "Rude one" in own.get(path).text) == (True, True)
    own.post(path, {"comment": rude.pk})
    assert [words in own.get(feedback).text for words in ("Kind words", "Rude one")] == [True, False]
    assert moderation in office.get(f"/rounds/{round_.pk}/").text
    assert [words in office.get(moderation).text for words in ("Kind words", "Rude one")] == [False, True]
    office.post(moderation, {"action": "show", "comment": rude.pk})
    assert "Rude one" in own.get(feedback).text


@pytest.mark.parametrize("fields", [{"kind": "summative"}, {"kind": "formative", "moderation_days": 3}])
def test_that_page_gives_no_early_look_and_hides_nothing_that_counts(client_of, fields):
    round_, teacher, _colleague, rude = commented(**fields)
    page = client_of(teacher).post(f"/my/rounds/{round_.pk}/comments/", {"comment": rude.pk}, follow=True)
    assert ("Kind words" in page.text, Comment.objects.filter(is_hidden=True).exists()) == (False, False)

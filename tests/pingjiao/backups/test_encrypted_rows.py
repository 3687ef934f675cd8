from django.apps import apps

from evaluation.ballots import boxes
from evaluation.models import Box, Rating, Skip
from pingjiao.backups import open_boxes, tables
from tests.factories import class_rates, open_round, students_of, teach


def test_skips_and_named_answers_are_secret_like_receipts_until_their_own_box_is_sealed(db):
    classes = teach(), teach()
    open_round()
    for assignment in classes:
        class_rates(assignment)
        box, student = Box.objects.get(subject__assignment=assignment), students_of(assignment)[0]
        Skip.objects.create(box=box, student=student)
        Rating.objects.create(
            subject=box.subject, questionnaire=box.questionnaire, rater=student, answers=b"1"
        )
    boxes.seal(Box.objects.filter(pk=box.pk))

    kept = tables.kept({model._meta.db_table: model for model in apps.get_models()})
    secret = open_boxes.secret_rows(kept)
    for name, each in {"evaluation_receipt": 5, "evaluation_skip": 1, "evaluation_rating": 1}.items():
        plain = open_boxes.plain_rows(name, kept)
        assert (sum(map(len, plain)), sum(map(len, secret[name]))) == (each, each), name

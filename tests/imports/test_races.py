"""A round that opens during an import. One is held at the end of its transaction while the other starts."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.db import connection, transaction

from campus.models import Assignment
from evaluation.models import Box
from evaluation.rounds import lifecycle
from tests.factories import draft_round, questionnaire
from tests.imports.samples import RATINGS, roster

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.usefixtures("class_of_two")]


def someone_waits():
    if connection.vendor == "sqlite":
        return True  # It has one writer.
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
        return bool(cursor.fetchone())


def overlap(first, second):
    ended = Event()

    def run_second():
        try:
            second()
        finally:
            connection.close()
            ended.set()

    with ThreadPoolExecutor(1) as pool:
        with transaction.atomic():
            first()
            outcome = pool.submit(run_second)
            while not ended.wait(0.02) and not someone_waits():
                pass
        outcome.result()


@pytest.fixture(params=["import first", "round first"])
def open_during(request, load):
    def run(kind, file):
        round_ = draft_round(questionnaire("Q"), ["student"])
        steps = [lambda: load(kind, file), lambda: lifecycle.open_round(round_, None)]
        overlap(*steps if request.param == "import first" else reversed(steps))
        return round_

    return run


def test_a_class_whose_ballots_are_being_imported_is_not_asked_again(open_during):
    open_during("ratings", RATINGS + "A,T1,student,5,5,5")
    assert (Box.objects.filter(count=1).count(), Box.objects.filter(is_sealed=False).count()) == (1, 0)


def test_a_class_that_a_roster_is_adding_gets_its_box(open_during):
    round_ = open_during("roster", roster("B,C,Maths,Science,T2,Ma,S3,Wu"))
    assert lifecycle.boxes_of(round_).count() == Assignment.objects.count() == 2

from unittest.mock import patch

import pytest
from django.db import OperationalError

from common import jobs
from common.models import Job
from evaluation.rounds import lifecycle
from scoring import tasks  # noqa: F401 (registers the handler, as in a worker)
from scoring.publication import results
from tests.common.test_jobs import go_quiet
from tests.factories import TermFactory, class_rates, give_marks, open_round, staff, teach


@pytest.fixture
def clerk(db):
    return staff("office")


@pytest.fixture
def interrupted(clerk):
    """The assignment whose term the clerk was publishing when the database went away."""
    assignment, round_ = teach(), open_round()
    class_rates(assignment)
    give_marks(assignment, ("80", "70"))
    lifecycle.close_round(round_, None)
    draft = results.compute_draft(TermFactory(), clerk)
    with (
        patch.object(results, "_tell_teachers", side_effect=OperationalError),
        pytest.raises(OperationalError),
    ):
        results.publish(draft.term, draft.fingerprint, clerk)
    return assignment


def authors_after_the_sweep():
    go_quiet()
    jobs.sweep()
    jobs.run(Job.objects.earliest("pk").pk)
    assert not jobs.unfinished().exists()
    return [publication.author for publication in results.publications_of(TermFactory())]


def test_the_page_says_so_until_a_worker_has_finished_it(interrupted, clerk, client_of):
    assert "finishes by itself" in client_of(clerk).get("/results/publish/").text
    assert authors_after_the_sweep() == [clerk]
    assert "finishes by itself" not in client_of(clerk).get("/results/publish/").text


def test_it_is_dropped_if_the_outcome_is_no_longer_the_one_that_was_seen(interrupted):
    give_marks(interrupted, ("10", "10"))
    results.compute_draft(TermFactory(), None)
    assert authors_after_the_sweep() == []


def test_it_is_dropped_if_its_author_may_no_longer_publish(interrupted, clerk):
    clerk.roles.all().delete()
    assert authors_after_the_sweep() == []


def test_publishing_again_meanwhile_gives_one_version(interrupted):
    colleague = staff("office")
    results.publish(TermFactory(), results.draft_of(TermFactory()).fingerprint, colleague)
    assert authors_after_the_sweep() == [colleague]

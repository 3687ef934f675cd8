import pytest

from accounts.models import Notice
from campus import terms
from common import jobs
from common.errors import Refusal
from common.models import Job
from monitoring import announcements
from scoring import tasks  # noqa: F401 - `tasks` lets a worker publish.
from scoring.publication import results
from tests.factories import staff


@pytest.fixture
def office(db):
    """Someone whose publication was refused, since the term has no draft."""
    person = staff("office")
    with pytest.raises(Refusal, match="no draft"):
        results.publish(terms.find_or_create("2025-2026-1"), "", person)
    return person


def test_a_refusal_that_the_page_showed_sends_no_notice(office):
    announcements.run()
    assert not Notice.objects.exists()


def test_a_refusal_in_a_worker_tells_whoever_asked_what_did_not_happen(office):
    Job.objects.update(state=Job.State.QUEUED)
    jobs.run(Job.objects.get().pk)
    announcements.run()
    [notice] = Notice.objects.all()
    assert notice.person == office
    assert str(notice).startswith("The results for 2025-2026-1 were not published.")

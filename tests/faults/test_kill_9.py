"""One installation, killed again and again: while students rate, and in the middle of long work."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.faults.support import classroom, office
from tests.faults.support.crashes import Stall, kill, kill_whole, processes_of
from tests.faults.support.rush import BOXES_AT_A_TIME, STUDENTS, Rush
from tests.site import Site, wait_for

pytestmark = pytest.mark.xdist_group("kill-9")
EXAMPLE = Path(__file__).parents[1] / "data" / "example"
PAST = "2024-2025-2"
SCORE_PAST_TERM = f"""
from django.core.management import call_command
call_command("import", "people", "{EXAMPLE}/people.csv")
call_command("import", "questionnaire", "{EXAMPLE}/questionnaire.csv", "--name=Example")
call_command("import", "roster", "{EXAMPLE}/roster.csv", "--term={PAST}")
call_command("import", "ratings", "{EXAMPLE}/ratings.csv", "--term={PAST}", "--questionnaire=Example")
call_command("score", "--term={PAST}")
"""
LAST_WRITE = 'INSERT INTO "common_auditentry"'


@pytest.fixture(scope="module")
def stall(tmp_path_factory):
    return Stall(tmp_path_factory.mktemp("stall"))


@pytest.fixture(scope="module")
def site(tmp_path_factory, stall):
    with Site(tmp_path_factory.mktemp("site"), **stall.settings) as site:
        classroom.open_round(site, STUDENTS, 4 * BOXES_AT_A_TIME)
        site.run("shell", "-c", SCORE_PAST_TERM)
        site.start("serve")
        yield site


@pytest.fixture(scope="module")
def rush(site, stall):
    return Rush(site, stall)


def test_no_ballot_is_lost_or_doubled_when_a_web_worker_is_killed(site, rush):
    assert set(rush.through(lambda writer: kill(site, writer))) == {"no answer"}


def test_no_ballot_is_lost_or_doubled_when_the_whole_server_is_killed(site, rush):
    def crash(writer):
        kill_whole(site)
        site.start("serve")

    assert rush.through(crash) == ["no answer"] * STUDENTS


def test_students_notice_nothing_when_the_celery_worker_is_killed_and_it_is_replaced(site, rush):
    [worker] = processes_of(site, "--pool=threads")
    assert rush.through(lambda writer: kill(site, worker)) == []
    wait_for(lambda: set(processes_of(site, "--pool=threads")) - {worker})


def test_ballots_go_on_while_a_backup_is_held_open_and_stay_out_of_it(site, rush, stall, tmp_path):
    paths, archive = [rush.paths.pop() for _ in range(2)], tmp_path / "backup.zip"
    rush.submit(0, paths[0])
    counts = "SELECT SUM(count), (SELECT COUNT(*) FROM evaluation_receipt) FROM evaluation_box"
    before = site.query(counts)
    # Boxes are copied before receipts.
    with ThreadPoolExecutor() as pool, stall.after('SELECT "evaluation_publishedballots"') as stalled:
        pool.submit(site.run, "backup", archive)
        stalled()
        assert {rush.submit(number, path) for number in range(STUDENTS) for path in paths} == {302}
        assert not archive.exists()
    with Site(tmp_path / "restored") as restored:
        restored.run("restore", archive, "--key-file", site.folder / "data" / "secret-key")
        assert restored.query(counts) == before != site.query(counts)


def test_an_import_whose_worker_is_killed_leaves_nothing_and_is_finished_by_the_next(site, stall):
    clerk, term = site.visitor("O1"), "2023-2024-1"
    preview = office.preview_long_roster(clerk, term)
    with stall.after('INSERT INTO "campus_enrolment"') as stalled:
        office.confirm_import(clerk, preview, term)
        kill(site, stalled())
        assert site.query(f"SELECT id FROM campus_term WHERE code = '{term}'") == []
    wait_for(lambda: "The import is done" in clerk.get(preview).text)
    assert office.enrolments(site, term) == office.LONG_ROSTER


def test_a_training_killed_with_the_whole_server_yields_one_model_after_a_restart(site, stall):
    with stall.after('INSERT INTO "nnmodel_heldoutprediction"') as stalled:
        job = office.ask_for_training(site.visitor("O1"), "interrupted")
        stalled()
        kill_whole(site)
    assert office.models_named(site, "interrupted") == 0
    site.start("serve")
    wait_for(lambda: office.state_and_attempt(site, job)[0] == "done")
    assert office.models_named(site, "interrupted") == 1


def test_a_publication_killed_at_its_last_write_leaves_nothing_and_finishes_on_restart(site, stall):
    clerk, page = site.visitor("O1"), f"/results/publish/?term={PAST}"
    form = {"reviewed": re.search(r'name="reviewed" value="(\w+)"', clerk.get(page).text)[1]}
    told = "accounts_notice WHERE message LIKE 'Your results%'"  # The sweep may send others.
    tables = ("scoring_resultset", "scoring_teacherresult", "scoring_pin", told)

    def rows():
        return [site.query(f"SELECT COUNT(*) FROM {table}")[0][0] for table in tables]

    before = rows()
    with ThreadPoolExecutor() as pool, stall.after(LAST_WRITE) as stalled:
        sent = pool.submit(clerk.post, page, **form)
        stalled()
        kill_whole(site)
    assert isinstance(sent.exception(), ConnectionError)
    assert rows() == before
    site.start("serve")
    wait_for(
        lambda: site.query("SELECT state, attempt FROM common_job WHERE kind = 'publish'") == [("done", 2)]
    )
    assert [now - then for now, then in zip(rows(), before, strict=True)] == [1, before[1], 1, before[1]]


def test_killing_serve_alone_leaves_no_process_holding_the_port(site):
    kill(site, site.server.pid)
    site.server.wait()
    wait_for(lambda: not processes_of(site))
    site.start("serve")
    assert site.visitor().get("/healthz").status == 200

"""The compose file's own commands as plain processes, each in its own folder, on a PostgreSQL and Redis of their own."""

import re
import secrets
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import yaml

from scripts import with_services
from tests.faults.support import classroom, office
from tests.faults.support.crashes import Stall, kill_service, kill_whole
from tests.faults.support.rush import BOXES_AT_A_TIME, STUDENTS, Rush
from tests.site import Site, wait_for

pytestmark = [pytest.mark.services, pytest.mark.xdist_group("compose")]
SERVICES = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]


def arguments(service):
    program, *rest = SERVICES[service]["command"]
    assert program == "pingjiao"
    return [{"0.0.0.0": "127.0.0.1", "8000": "0"}.get(word, word) for word in rest]


def is_healthy(service, container):
    _form, program, *rest = SERVICES[service]["healthcheck"]["test"]
    if service == "web":
        rest = [word.replace("http://127.0.0.1:8000", container.url) for word in rest]
    command = [Path(sys.executable).with_name(program), *rest]
    return subprocess.run(command, env=container.environment, capture_output=True).returncode == 0


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        postgresql = running.enter_context(with_services.postgresql(folder))
        redis = running.enter_context(with_services.redis(folder))
        stall = Stall(tmp_path_factory.mktemp("stall"))
        shared = {
            "DATABASE_URL": postgresql.url,
            "REDIS_URL": redis.url,
            "PINGJIAO_SECRET_KEY": secrets.token_hex(32),
        }
        assert shared.keys() == SERVICES["web"]["environment"].keys()

        def container(service):
            return Site(tmp_path_factory.mktemp(service), **shared, **stall.settings)

        def start(service):
            started = container(service)
            started.launch(*arguments(service))
            running.callback(started.kill)
            return started

        assert "pingjiao migrate" in container("early").attempt(*arguments("worker")).stderr
        container("migrate").run(*arguments("migrate"))
        classroom.open_round(container("cli"), STUDENTS, 2 * BOXES_AT_A_TIME)
        *webs, scheduler = map(start, ["web", "web", "scheduler"])
        workers = [start("worker"), start("worker")]
        for web in webs:
            web.await_address()
        yield SimpleNamespace(
            postgresql=postgresql,
            redis=redis,
            web=webs[0],
            webs=webs,
            workers=workers,
            scheduler=scheduler,
            rush=Rush(webs[0], stall, webs),
            clerk=webs[0].visitor("O1"),
            stall=stall,
        )


def status(stack):
    return re.sub(r"(<[^>]+>|\s)+", " ", stack.clerk.get("/status/").text)


def finish(stack, job):
    wait_for(lambda: office.state_and_attempt(stack.web, job)[0] == "done")


def test_every_part_is_healthy_and_an_upload_to_one_server_is_confirmed_on_the_other(stack):
    wait_for(lambda: "Workers 2 running In order Scheduler Running In order" in status(stack))
    assert is_healthy("web", stack.web)
    assert is_healthy("worker", stack.workers[0])
    assert is_healthy("scheduler", stack.scheduler)

    clerk, term = stack.web.visitor("O1"), "2023-2024-1"
    preview = office.preview_long_roster(clerk, term)
    clerk.address = urlsplit(stack.webs[1].url).netloc
    office.confirm_import(clerk, preview, term)
    wait_for(lambda: office.enrolments(stack.web, term) == office.LONG_ROSTER)


def test_without_redis_students_sign_in_and_rate_and_jobs_run_once_it_is_back(stack):
    assert stack.rush.through(lambda writer: kill_service(stack.redis)) == []
    assert stack.webs[1].visitor("S0").get("/").status == 200
    assert is_healthy("web", stack.web)
    job = office.ask_for_training(stack.clerk, "patient")
    assert "Redis does not answer" in status(stack)
    assert office.state_and_attempt(stack.web, job) == ("queued", 0)
    wait_for(lambda: all("refused" in part.log for part in [stack.scheduler, *stack.workers]))

    stack.redis.start()
    finish(stack, job)
    assert "Task broker Redis In order" in status(stack)


def test_no_ballot_is_lost_or_doubled_when_postgresql_is_killed_and_nothing_needs_a_restart(stack):
    def crash(writer):
        kill_service(stack.postgresql)

        def come_back():
            assert stack.web.visitor().get("/healthz").status == 503
            assert not is_healthy("web", stack.web)
            stack.postgresql.start()

        return come_back

    assert stack.rush.through(crash) == [503] * STUDENTS
    finish(stack, office.ask_for_training(stack.clerk, "afterwards"))


def test_no_request_fails_on_a_connection_that_died_while_it_was_idle(stack):
    def open_home_pages():
        return {student.get("/").status for student in stack.rush.students * 3}

    assert open_home_pages() == {200}
    kill_service(stack.postgresql)
    stack.postgresql.start()
    assert open_home_pages() == {200}


def test_a_second_worker_takes_over_and_with_none_the_status_page_says_that_jobs_wait(stack):
    with stack.stall.after('INSERT INTO "nnmodel_storedmodel"') as stalled:
        job, holder = office.ask_for_training(stack.clerk, "handed-over"), stalled()
        first, second = sorted(stack.workers, key=lambda worker: worker.server.pid != holder)
        kill_whole(first)
    finish(stack, job)
    assert office.models_named(stack.web, "handed-over") == 1

    kill_whole(second)
    job = office.ask_for_training(stack.clerk, "unattended")
    wait_for(lambda: "Jobs are waiting with no worker" in status(stack))
    assert not is_healthy("worker", second)
    for worker in stack.workers:
        worker.launch(*arguments("worker"))
    finish(stack, job)

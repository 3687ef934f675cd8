import re
import socket
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pingjiao import cli, environment
from tests.site import Site

ROOT = Path(__file__).parents[2]
GOOD = {
    "DATABASE_URL": "postgres://pingjiao:p%40ss@127.0.0.1:5432/pingjiao?sslmode=require",
    "REDIS_URL": "redis://:secret@127.0.0.1",
    "PINGJIAO_SMTP_URL": "smtp+tls://me:secret@127.0.0.1:587",
    "PINGJIAO_URL": "https://pingjiao.example.edu/",
    "PINGJIAO_TIME_ZONE": "Asia/Urumqi",
    "PINGJIAO_DEBUG": "False",
    "PINGJIAO_SWEEP_SECONDS": "10",
    "WEB_CONCURRENCY": "4",
}
BAD = {
    "DATABASE_URL": "postgres://pingjiao:hunter2/x@127.0.0.1/pingjiao",
    "REDIS_URL": "127.0.0.1:6379",
    "PINGJIAO_SMTP_URL": "mail.example.edu",
    "PINGJIAO_URL": "https://example.edu/pingjiao",
    "PINGJIAO_TIME_ZONE": "Asia/Beijing",
    "PINGJIAO_DEBUG": "maybe",
    "PINGJIAO_SWEEP_SECONDS": "0",
    "WEB_CONCURRENCY": "many",
}


def refusal(site, *arguments):
    finished = site.attempt(*arguments)
    assert (finished.returncode, "Traceback" in finished.stderr) == (1, False)
    return finished.stderr


def test_every_bad_setting_is_named_at_once_with_its_fix_and_without_its_value(tmp_path):
    assert environment.faults(GOOD) == []
    message = refusal(Site(tmp_path, **BAD), "serve")
    assert re.findall(r"^(\w+) is not valid\. Use ", message, re.MULTILINE) == list(BAD)
    assert "hunter2" not in message
    assert "时区" in refusal(Site(tmp_path, **BAD, LC_ALL="zh_CN.UTF-8"), "serve")


@given(st.sampled_from(list(GOOD)), st.sampled_from(["", "postgres://", "redis://", "Asia/"]), st.text())
def test_no_value_breaks_the_check(name, start, rest):
    assert all(fault.startswith(name) for fault in environment.faults({name: start + rest}))


def test_a_database_that_does_not_answer_is_named_even_by_djangos_own_commands(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        site = Site(tmp_path, DATABASE_URL=f"postgres://me:hunter2@127.0.0.1:{deaf.getsockname()[1]}/x")
        message = refusal(site, "migrate")
    assert ("Check DATABASE_URL" in message, "hunter2" in message) == (True, False)


def test_a_damaged_embedded_database_is_named(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "pingjiao.sqlite3").write_text("not a database")
    assert "restore a backup" in refusal(Site(tmp_path, DATABASE_URL=""), "score")


def test_every_setting_and_verb_is_documented():
    docs = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    sources = [*(ROOT / "pingjiao").glob("*.py"), ROOT / "docker-compose.yml"]
    text = "".join(path.read_text() for path in sources)
    names = re.findall(r'(?:env\.\w+\("|environ\.get\("|\$\{)([A-Z_]+)', text)
    assert {name for name in names if f"`{name}`" not in docs} == set()
    assert {verb for verb in cli.VERBS if f"pingjiao {verb}" not in docs} == set()


@pytest.fixture(scope="module")
def compose():
    return (ROOT / "docker-compose.yml").read_text()


def test_compose_publishes_only_the_web_port_and_checks_all_that_keeps_running(compose):
    services = yaml.safe_load(compose)["services"]
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
    assert all("healthcheck" in service for service in services.values() if service["restart"] != "no")


def test_compose_has_no_default_secret(compose):
    assert set(re.findall(r"\$\{\w*(?:PASSWORD|KEY)(..)", compose)) == {":?"}

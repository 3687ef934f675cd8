"""What an installation may meet: stray files, a damaged queue, a full disk, and a database that is set up wrongly."""

import secrets
from urllib.parse import urlsplit

import pytest
from django.db import NotSupportedError, connection

from pingjiao import database
from tests.faults.support.crashes import unwritable_database
from tests.pingjiao.server.test_starting import refusal
from tests.site import Site, wait_for

STRAYS = (
    "common",
    "accounts",
    "pingjiao",
    "celery",
    "kombu",
    "numpy",
    "scipy",
    "xlsxwriter",
    "gunicorn.conf",
)


def test_no_part_runs_a_file_from_the_folder_in_which_it_was_started(site):
    for name in STRAYS:
        (site.folder / f"{name}.py").write_text("raise SystemExit('a stray file ran')")
    site.run("export", "terms", "--output", "terms.xlsx")
    site.start("serve")
    wait_for(lambda: len(site.query("SELECT * FROM pingjiao_heartbeat")) == 2 or "stray" in site.log)
    assert "stray" not in site.log
    site.kill()
    site.start("serve", "--only", "web")
    assert site.visitor().get("/healthz").status == 200


def test_a_worker_passes_over_damaged_files_in_the_embedded_queue(tmp_path):
    enqueue = "from common import jobs; jobs.enqueue('unknown')"
    with Site(tmp_path, DATABASE_URL="", REDIS_URL="") as site:
        site.run("shell", "-v0", "-c", enqueue)
        [whole] = (tmp_path / "data" / "queue").iterdir()
        for number, content in enumerate([b"", whole.read_bytes()[:200], bytes(50), b"\xff", b"{}", b"[]"]):
            whole.with_name(f"0_{number}.celery.msg").write_bytes(content)
        site.launch("serve", "--only", "worker")
        wait_for(lambda: site.query("SELECT attempt FROM common_job") == [(1,)] or site.server.poll())
        assert (site.server.poll(), list(whole.parent.iterdir())) == (None, [])
        assert site.log.count("Dropped a damaged message") == 6


def test_the_health_check_fails_for_as_long_as_the_database_takes_no_writes(site):
    site.environment["WEB_CONCURRENCY"] = "1"
    site.start("serve", "--only", "web")
    visitor = site.visitor()
    assert visitor.get("/healthz").status == 200
    with unwritable_database(site):
        assert visitor.get("/healthz").status == 503
    wait_for(lambda: visitor.get("/healthz").status == 200)


@pytest.mark.services
def test_the_health_check_fails_when_postgresql_has_no_room(site):
    site.administer(f"ALTER DATABASE {site.database} SET temp_file_limit = 0")
    site.start("serve", "--only", "web")
    assert site.visitor().get("/healthz").status == 503


@pytest.mark.services
def test_a_database_that_is_not_utf8_is_refused_before_it_is_filled(site):
    site.administer(f"DROP DATABASE {site.database}")
    site.administer(f"CREATE DATABASE {site.database} ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0")
    for verb in ("migrate", "serve"):
        assert "encoding is SQL_ASCII" in refusal(site, verb)
    assert site.query("SELECT * FROM pg_tables WHERE schemaname = 'public'") == []


@pytest.mark.services
@pytest.mark.parametrize("revoked", ["CREATE", "ALL"])
def test_missing_rights_on_the_schema_are_named_with_a_statement_that_mends_them(site, revoked):
    user, owners = f"user_{secrets.token_hex(4)}", urlsplit(site.environment["DATABASE_URL"])
    site.query(
        "DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT ALL ON SCHEMA public TO PUBLIC;"
        f"REVOKE {revoked} ON SCHEMA public FROM PUBLIC; CREATE USER {user} PASSWORD 'x'; COMMIT; SELECT 1"
    )
    url = owners._replace(netloc=f"{user}:x@{owners.hostname}:{owners.port}").geturl()
    guest = Site(site.folder, DATABASE_URL=url)
    statement = refusal(guest, "migrate").partition("run this in that database: ")[2]
    site.query(f"{statement} COMMIT; SELECT 1")
    guest.run("migrate", "contenttypes")


@pytest.mark.services
def test_an_old_postgresql_is_named(monkeypatch):
    monkeypatch.setattr(connection, "get_database_version", lambda: (13, 20))
    with pytest.raises(NotSupportedError) as raised:
        connection.check_database_version_supported()
    assert "Upgrade PostgreSQL to 14 or later" in database.advice(raised.value)

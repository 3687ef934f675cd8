"""Backing up and restoring with the real command."""

import json
import shutil
import stat
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.faults import classroom
from tests.faults.office import SAMPLES
from tests.site import PASSWORD, Site

pytestmark = pytest.mark.xdist_group("backups")
ROOT = Path(__file__).parents[2]
EMBEDDED = {"DATABASE_URL": "", "REDIS_URL": ""}
EVERY_EXPORT = f"""
from django.core.management import call_command, load_command_class
from common.errors import Refusal
parser = load_command_class("pingjiao", "export").create_parser("", "export")
kinds = next(action.choices for action in parser._actions if action.dest == "kind")
call_command("model", "predict", "kept", "{SAMPLES}")
for term in Term.objects.order_by("code"):
    for kind in kinds:
        for version in [[], ["--publication=1"]]:
            try:
                call_command("export", kind, "--term", term.code, *version)
            except Refusal as refusal:
                print(refusal)
"""
LATER_MIGRATION = """
import os
from django.db import migrations, models

def fill(apps, editor):
    assert not os.environ.get("FAIL_MIDWAY")
    apps.get_model("campus", "Course").objects.update(old_name=models.F("name"))

class Migration(migrations.Migration):
    dependencies = [("campus", "%s")]
    operations = [
        migrations.AddField("Course", "old_name", models.TextField(default="")),
        migrations.RunPython(fill),
    ]
"""


def tables(archive):
    """But for the audit log, which notes each backup, restore and export."""
    with ZipFile(archive) as zipped:
        names = (
            name for name in zipped.namelist() if name.startswith("tables/") and "auditentry" not in name
        )
        return {name: [row for line in zipped.open(name) for row in json.loads(line)] for name in names}


@pytest.mark.services
def test_the_demo_moves_to_postgresql_and_back_with_every_row_export_and_prediction_intact(tmp_path):
    with (
        Site(tmp_path / "first", **EMBEDDED) as first,
        Site(tmp_path / "second") as second,
        Site(tmp_path / "third", **EMBEDDED) as third,
    ):
        first.run("demo", "--no-serve")
        first.run("model", "train", SAMPLES, "--target=overall", "--name=kept", "--preset=plain-bp")
        first.run("backup", tmp_path / "1.zip")
        second.run("restore", tmp_path / "1.zip")
        second.run("backup", tmp_path / "2.zip")
        third.run("restore", tmp_path / "2.zip")

        original, *copies = (site.run("shell", "-v0", "-c", EVERY_EXPORT) for site in (first, second, third))
        assert original.startswith("q1,")
        assert original.count("teacher_id,teacher_name,department,student") >= 6
        assert [copy.splitlines() for copy in copies] == [original.splitlines()] * 2

    def parsed(archive):  # PostgreSQL writes JSON in its own way.
        def value(cell):
            return json.loads(cell) if isinstance(cell, str) and cell[:1] in ("[", "{") else cell

        return {name: [list(map(value, row)) for row in rows] for name, rows in tables(archive).items()}

    assert parsed(tmp_path / "1.zip") == parsed(tmp_path / "2.zip")


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    """Of a running site, on which three of four students have rated, out of order."""
    with Site(tmp_path_factory.mktemp("running"), WEB_CONCURRENCY="1") as site:
        students, path, keys = classroom.open_class(site, 4)
        for number in (2, 0, 1):
            assert (
                students[number].post(path, **dict.fromkeys(keys, number + 1), comment="said").status == 302
            )
        assert "fewer ballots than their floor: 1." in site.attempt("backup", "nightly.zip").stderr
        assert site.visitor("O1").post("/rounds/1/close/").status == 302
        assert "floor" not in site.attempt("backup", "closed.zip").stderr
    return site.folder / "nightly.zip"


def test_a_backup_is_private_and_holds_neither_sessions_nor_the_order_in_which_students_came(backup):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert not list(backup.parent.glob("*.partial"))
    held = tables(backup)
    assert not [name for name in held if "session" in name or "axes" in name]
    receipts = held["tables/evaluation_receipt.jsonl"]
    assert len(receipts) == 3
    assert receipts == sorted(receipts)
    with ZipFile(backup) as zipped:
        assert "id" not in json.loads(zipped.read("pingjiao-backup.json"))["columns"]["evaluation_receipt"]


def test_once_sealed_a_box_under_its_floor_leaves_no_answer_or_comment_in_a_backup(backup):
    closed = backup.with_name("closed.zip")
    with ZipFile(closed) as zipped:
        columns = json.loads(zipped.read("pingjiao-backup.json"))["columns"]["evaluation_box"]
    [box] = (dict(zip(columns, row, strict=True)) for row in tables(closed)["tables/evaluation_box.jsonl"])
    assert (box["count"], box["answers"]) == (3, "")
    assert ["said" in str(tables(archive)) for archive in (backup, closed)] == [True, False]


def test_after_a_refused_restore_a_good_one_lets_the_class_carry_on_under_a_new_secret_key(site, backup):
    (site.folder / "cut.zip").write_bytes(backup.read_bytes()[:-100])
    assert "cut short" in site.attempt("restore", "cut.zip").stderr
    assert "is empty" in site.attempt("backup", "nothing.zip").stderr
    site.run("restore", backup)
    site.start("serve")
    assert site.visitor("S0", PASSWORD).pending_ballots() == []
    last = site.visitor("S3")
    [path] = last.pending_ballots()
    assert last.post(path, **dict.fromkeys(last.questions(path), 4)).status == 302

    refused = site.attempt("restore", backup)
    assert (refused.returncode, "not empty" in refused.stderr) == (1, True)
    assert classroom.read_box(site)[:3] == [4, 4, [answer for answer in (1, 2, 3, 4) for _ in range(12)]]


def test_a_later_release_migrates_a_backup_or_keeps_none_of_it_and_this_one_refuses_that_releases(
    tmp_path, backup
):
    migrations = shutil.copytree(ROOT / "campus" / "migrations", tmp_path / "later_migrations")
    (migrations / "9999_later.py").write_text(LATER_MIGRATION % max(migrations.glob("0*.py")).stem)
    (tmp_path / "later.py").write_text(
        "from pingjiao.settings import *\nMIGRATION_MODULES = {'campus': 'later_migrations'}\n"
    )
    with Site(tmp_path / "site", DJANGO_SETTINGS_MODULE="later", PYTHONPATH=str(tmp_path)) as site:
        site.run("migrate")
        site.environment["FAIL_MIDWAY"] = "1"
        assert "in fill" in site.attempt("restore", backup).stderr
        assert site.query("SELECT old_name FROM campus_course") == []
        del site.environment["FAIL_MIDWAY"]
        site.run("restore", backup)
        assert site.query("SELECT old_name FROM campus_course") == [("Maths",)]
        site.run("backup", "later.zip")
        del site.environment["DJANGO_SETTINGS_MODULE"]
        assert "backup is from a later release" in site.attempt("restore", "later.zip").stderr
        assert "upgraded by a later release" in site.attempt("serve", "--port=0").stderr


def test_a_row_that_the_database_refuses_undoes_the_whole_restore(site, backup):
    with ZipFile(backup) as good, ZipFile(site.folder / "odd.zip", "w") as odd:
        for name in good.namelist():
            odd.writestr(name, good.read(name) * (2 if "evaluation_subject" in name else 1))
    site.run("export", "terms")
    before = site.query("SELECT * FROM evaluation_questionnaire")
    assert "refuses a row of evaluation_subject" in site.attempt("restore", "odd.zip").stderr
    assert site.query("SELECT * FROM accounts_person") == []
    assert site.query("SELECT * FROM evaluation_questionnaire") == before

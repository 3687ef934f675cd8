import io

import pytest
from django.core.management import CommandError, call_command

from accounts.models import Person
from campus.models import Enrolment, Mark
from common.errors import Refusal
from common.models import AuditEntry
from common.uploads import File
from imports.catalogue import KINDS
from imports.importing import import_file
from imports.kinds.roster.roster import RosterImporter
from imports.upload import Upload
from scoring.rules import rule_files, rule_sets
from tests.factories import StudentFactory
from tests.imports.samples import DATA, counts, everything, roster

ORDER = ["people", "questionnaire", "roster", "marks", "ratings"]


@pytest.mark.parametrize("kind", ORDER)
def test_a_dry_run_foretells_the_import_and_a_repeat_changes_nothing(example, load, kind):
    example(*ORDER[: ORDER.index(kind)])
    file, before = DATA / "example" / f"{kind}.csv", everything()
    foretold = load(kind, file, dry_run=True)
    assert everything() == before
    assert load(kind, file) == foretold
    after = everything()
    assert len(after[AuditEntry]) == len(before[AuditEntry]) + 1
    assert not load(kind, file).has_changes
    assert everything() == after


def test_rules_become_the_next_version_once(load):
    toml = rule_files.dump(rule_sets.current().rules)
    toml = toml.replace("student = 50", "student = 40").replace("peer = 15", "peer = 25")
    assert counts(load("rules", toml, dry_run=True)) == {"Rule sets": (1, 0, 0)}
    assert rule_sets.current().version == 1
    assert load("rules", toml).has_changes
    assert not load("rules", toml).has_changes
    assert rule_sets.current().version == 2


def test_a_clash_with_another_writer_is_a_refusal(db, monkeypatch):
    upload = Upload([File("file", roster("A,C,Maths,Science,T1,Li,S1,Wu").encode())], term="2025秋")
    importer = RosterImporter(upload)
    StudentFactory(code="S1")
    monkeypatch.setitem(vars(KINDS["roster"]), "importer", lambda _upload: importer)
    with pytest.raises(Refusal, match="Import it again"):
        import_file("roster", upload)
    assert Person.objects.count() == 1


def test_the_command_reports_on_standard_error(db):
    out, err = io.StringIO(), io.StringIO()
    call_command("import", "roster", DATA / "example" / "roster.csv", "--term=2025秋", stdout=out, stderr=err)
    assert out.getvalue() == ""
    assert "Enrolments: 92 added, 0 changed, 0 unchanged\n" in err.getvalue()
    assert AuditEntry.objects.get().subject == "Roster · 2025-2026-1 · roster.csv"


def test_the_command_can_check_only(db):
    err = io.StringIO()
    call_command("import", "people", DATA / "example" / "people.csv", "--dry-run", stderr=err)
    assert "Nothing has been changed" in err.getvalue()
    assert not Person.objects.exists()


def test_an_empty_term_is_not_taken_for_the_current_one(db):
    with pytest.raises(CommandError, match="needs some text"):
        call_command("import", "roster", "roster.csv", "--term", "")


def test_the_command_takes_several_files_and_the_options_that_settle_them(example, tmp_path):
    example("roster")
    for section in ("C101-01", "C102-01"):
        student = Enrolment.objects.filter(section__code=section).first().student.code
        (tmp_path / f"{section}.csv").write_text(f"学籍号,平时(30%),期末\n{student},27,80", encoding="utf-8")
    options = ["--column", "学籍号=student_id", "--weighted", "yes"]
    call_command("import", "marks", *tmp_path.iterdir(), *options, stderr=io.StringIO())
    assert list(Mark.objects.values_list("coursework", flat=True)) == ["90", "90"]
    with pytest.raises(Refusal, match="the key is one of: section student_id"):
        call_command("import", "marks", *tmp_path.iterdir(), "--column", "学籍号=pupil")

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from campus.models import Enrolment, Mark, Term
from common.models import AuditEntry
from evaluation.models import Box, Rating
from imports.catalogue import KINDS
from tests.factories import DepartmentFactory, staff
from tests.imports.records import DATA

ROSTER = (DATA / "example" / "roster.csv").read_bytes()


@pytest.fixture
def office(client_of):
    return client_of(staff("office", code="clerk"))


def send(client, kind, data, button="import", **fields):
    fields = {"term": "2025-2026-1", "file": SimpleUploadedFile("<b>.csv", data), button: "", **fields}
    return client.post(f"/imports/?kind={kind}", fields).text


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_opens_on_an_empty_database(office, kind):
    assert f'href="?kind={kind}" aria-current="page"' in office.get("/imports/", {"kind": kind}).text


@pytest.mark.parametrize("url", ["/imports/", "/imports/templates/rules/"])
def test_only_the_colleges_office_imports(client_of, url):
    for person in (staff("teacher"), staff("admin"), staff("office", scope=DepartmentFactory())):
        assert client_of(person).get(url).status_code == 403


@pytest.mark.parametrize("url", ["?kind=x", "templates/x/", "templates/ratings/?questionnaire=x"])
def test_an_unknown_kind_is_not_found(office, url):
    assert office.get(f"/imports/{url}").status_code == 404


def test_checking_changes_nothing_and_importing_leads_on(office):
    assert "&lt;b&gt;.csv is ready to import" in send(office, "roster", ROSTER, "check")
    assert not Term.objects.exists()
    page = send(office, "roster", ROSTER)
    assert "has been imported" in page
    assert "Issue activation codes" in page
    assert Enrolment.objects.count() == 92
    assert AuditEntry.objects.get().actor == "clerk"


def test_faults_are_listed_and_the_fields_kept(office):
    page = send(
        office, "roster", (DATA / "files" / "bad-roster-one-id-two-names.csv").read_bytes(), term="2031春"
    )
    assert "Row 4, column H (student_name)" in page
    assert 'value="2031春"' in page


def test_a_file_too_large_for_memory_is_refused_by_its_size(office, settings):
    settings.FILE_UPLOAD_MAX_MEMORY_SIZE = 1024 * 1024
    assert "The file is larger than 1 MB" in send(office, "roster", ROSTER * 120)


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_the_templates_import_as_they_are(office, language):
    for kind in KINDS:
        query, headers = {"questionnaire": "Q"}, {"accept-language": language}
        template = office.get(f"/imports/templates/{kind}/", query, headers=headers).content
        page = send(office, kind, template, name="Q", questionnaire="Q")
        assert ("holds nothing new" if kind == "rules" else "has been imported") in page
        assert "ignored:" not in page
    assert (Mark.objects.count(), Box.objects.get().count, Rating.objects.get().typist.code) == (
        2,
        1,
        "clerk",
    )

import pytest

from campus.models import Mark
from common import uploads
from imports.uploads import pending
from tests.imports.pages import press, upload
from tests.imports.samples import attending

pytestmark = pytest.mark.usefixtures("class_of_two")


def test_a_small_file_that_unpacks_to_a_large_table_goes_to_a_worker(office, monkeypatch):
    monkeypatch.setattr(pending, "QUICK", pending.QUICK._replace(rows=2))
    assert "progressbar" in upload(office, "roster", attending(1, 2)).text


def test_files_that_were_stored_in_pieces_are_read_whole(office, monkeypatch):
    monkeypatch.setattr(uploads, "PIECE_BYTES", 7)
    marks = [f"section,student_id,total\nA,S{number},7{number}" for number in (1, 2)]
    press(office, upload(office, "marks", *marks), "import")
    assert sorted(Mark.objects.values_list("total", flat=True)) == ["71", "72"]

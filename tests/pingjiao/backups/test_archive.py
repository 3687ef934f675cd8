import pytest
from django.apps import apps
from hypothesis import given
from hypothesis import strategies as st

from common.errors import Refusal
from evaluation.models import Box
from pingjiao.backups import archive, open_boxes, tables

BATCHES = [[[1, "评教\n", None], [2, "", 0.1]], [[3, "=1", True]]]


def write(path, batches=BATCHES, **manifest):
    with archive.creating(path, archive.Manifest("1.0", "2026-01-01", [], **manifest)) as file:
        file.write("table", ["a", "b", "c"], batches)
    return path


def read(path):
    with archive.opened(path) as file:
        return list(file.read("table"))


@pytest.fixture(scope="module")
def good(tmp_path_factory):
    return write(tmp_path_factory.mktemp("archive") / "good.zip")


@given(data=st.data())
def test_a_cut_archive_is_refused_and_a_changed_byte_never_changes_a_row(good, data):
    content, bad = bytearray(good.read_bytes()), good.with_name("bad.zip")
    place = data.draw(st.integers(0, len(content) - 1))
    bad.write_bytes(content[:place])
    with pytest.raises(Refusal, match="damaged"):
        read(bad)

    content[place] ^= data.draw(st.integers(1, 255))
    bad.write_bytes(content)
    try:
        rows = read(bad)
    except Refusal:
        return
    assert rows == BATCHES


def test_a_later_format_is_refused(tmp_path):
    with pytest.raises(Refusal, match="later release"):
        read(write(tmp_path / "x.zip", format=archive.FORMAT + 1))


def test_a_backup_that_fails_leaves_the_earlier_one_and_nothing_else(tmp_path):
    def until_the_disk_is_full():
        yield BATCHES[0]
        raise OSError(28, "No space left on device")

    path = write(tmp_path / "x.zip")
    with pytest.raises(Refusal, match="No space left"):
        write(path, until_the_disk_is_full())
    assert (list(tmp_path.iterdir()), read(path)) == ([path], BATCHES)
    assert read(write(path, BATCHES[:1])) == BATCHES[:1]


def test_only_a_backup_is_replaced(tmp_path):
    (tmp_path / "pingjiao.sqlite3").write_text("precious")
    for path in (tmp_path / "pingjiao.sqlite3", tmp_path):
        with pytest.raises(Refusal, match="not a Pingjiao backup"):
            write(path)
    assert (tmp_path / "pingjiao.sqlite3").read_text() == "precious"


@given(message=st.binary(max_size=2000), place=st.integers(0, archive.LEAST_BYTES))
def test_an_encrypted_message_hides_its_length_and_opens_only_unchanged_with_its_key(message, place):
    encrypted = archive.encrypt(message, "key", "Monday")
    assert len(encrypted) == len(archive.encrypt(b"", "key", "Monday"))
    assert archive.decrypt(encrypted, "key", "Monday") == message
    assert archive.decrypt(encrypted, "other", "Monday") is None
    assert archive.decrypt(encrypted, "key", "Tuesday") is None
    changed = bytearray(encrypted)
    changed[place] ^= 1
    assert archive.decrypt(bytes(changed), "key", "Monday") is None


def test_every_table_that_points_at_a_box_is_encrypted_or_unchanged_by_ballots():
    pointing = {
        one.related_model._meta.db_table
        for one in Box._meta.get_fields(include_hidden=True)
        if one.one_to_many
    }
    assert pointing - open_boxes.TO_BOX.keys() == {
        "evaluation_link",  # Its use is a receipt.
        "evaluation_comment",  # These three concern sealed boxes alone.
        "evaluation_publishedballots",
        "scoring_decision",
    }


def test_no_kept_row_points_at_one_that_is_left_out_or_renumbered():
    every = {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}
    kept = tables.kept(every)
    relations = (field for model in kept.values() for field in model._meta.fields if field.is_relation)
    assert {field.related_model._meta.db_table for field in relations} <= kept.keys() - tables.UNORDERED
    assert kept.keys() >= tables.UNORDERED

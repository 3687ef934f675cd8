"""Files for the importers and the models, made from the college's own data."""

from pathlib import Path
from random import Random

from django.conf import settings

from benchmarks.models import tables
from common.sheets.writing import xlsx
from reports.exports import Export

TARGET = "overall"


def with_new_ids(export: Export, prefix: str) -> Path:
    """The table as a workbook in which every person is new."""
    ids = {position for position, key in enumerate(export.headers) if key == "id" or key.endswith("_id")}
    rows = ([prefix + cell if n in ids else cell for n, cell in enumerate(row)] for row in export.rows)
    return _saved(xlsx(export.headers, rows))


def ballots(roster: Export, keys: list[str], prefix: str) -> Path:
    """A ballot for each of the roster's rows, with the ids that `with_new_ids` gives."""
    section, teacher, random = roster.headers.index("section"), roster.headers.index("teacher_id"), Random(0)
    rows = (
        [row[section], prefix + row[teacher], "student", *random.choices((3, 4, 5), k=len(keys))]
        for row in roster.rows
    )
    return _saved(xlsx(["section", "teacher_id", "party", *keys], rows))


def training_table(rows: int) -> Path:
    table = tables.ratings("one must pass", rows, 11)
    headers = [*(f"q{number}" for number in range(1, 12)), TARGET]
    return _saved(xlsx(headers, ([*map(float, x), float(y)] for x, y in zip(*table, strict=True))))


def _saved(workbook: bytes) -> Path:
    path = settings.DATA_DIR / f"input-{len(list(settings.DATA_DIR.glob('input-*')))}.xlsx"
    path.write_bytes(workbook)
    return path

from pathlib import Path

import pytest

from common.errors import Refusal
from common.uploads import File
from imports.importing import import_file
from imports.upload import Upload
from tests.factories import staff
from tests.imports.samples import DATA, attending, everything


@pytest.fixture
def load(db):
    """Imports a file given as a path, as bytes or as CSV text. A questionnaire is named Q."""

    def run(kind, file, **options):
        data = (
            file.read_bytes() if isinstance(file, Path) else file.encode() if isinstance(file, str) else file
        )
        options = {"term": "2025-2026-1", "name": "Q", "questionnaire": "Q", **options}
        return import_file(kind, Upload([File("file", data)], **options))

    return run


@pytest.fixture
def refused(load):
    """Gives the reasons for which an import is refused, having checked that it changed nothing."""

    def run(kind, file, **options):
        before = everything()
        with pytest.raises(Refusal) as refusal:
            load(kind, file, **options)
        assert everything() == before
        return str(refusal.value)

    return run


@pytest.fixture
def office(client_of):
    return client_of(staff("office", code="clerk"))


@pytest.fixture
def example(load):
    """Imports these files of the example term."""
    return lambda *kinds: [load(kind, DATA / "example" / f"{kind}.csv") for kind in kinds]


@pytest.fixture
def class_of_two(load):
    load("roster", attending(1, 2))

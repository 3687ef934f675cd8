from dataclasses import replace

import pytest

from nnmodel.engine.presets import MONOTONE, PRESETS
from nnmodel.training import runs
from tests import factories
from tests.nnmodel.classes import visited_classes


@pytest.fixture(autouse=True)
def brief_training(monkeypatch):
    """The engine's tests of accuracy name the preset itself, and so train in full."""
    monkeypatch.setitem(PRESETS, "monotone", replace(MONOTONE, max_epochs=25, members=1))


@pytest.fixture
def clerk(client_of, office):
    return client_of(office)


@pytest.fixture
def term(db):
    return factories.TermFactory()


@pytest.fixture
def office(db):
    return factories.staff("office")


@pytest.fixture
def visited(term):
    """Enough classes to train on, but too few for intervals."""
    return visited_classes(12)


@pytest.fixture
def model(term, visited):
    return runs.train_on_terms([term])

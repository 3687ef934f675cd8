import pytest

from nnmodel import training
from tests import factories
from tests.nnmodel.classes import visited_classes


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
    return training.train_on_terms([term])

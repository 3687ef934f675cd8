import os

import pytest

pytest.register_assert_rewrite("tests.faults.support.rush", "tests.faults.support.office")


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "services: needs PostgreSQL and Redis, so runs only when DATABASE_URL is set"
    )


def pytest_collection_modifyitems(config, items):
    if not os.environ.get("DATABASE_URL"):
        left_out = [item for item in items if item.get_closest_marker("services")]
        config.hook.pytest_deselected(items=left_out)
        items[:] = [item for item in items if item not in left_out]

"""Sorts the tests into the tiers that the Makefile selects. docs/testing.md describes them."""

import pytest

# A test gets a marker from any fixture that it uses, directly or through another.
MARKER_OF_FIXTURE = {"agent_clis": "agent_cli", "own_engine": "slow", "own_world": "slow"}


def is_outside_core(item):
    """Tell whether the test has a `core` marker that leaves out one of its parameters' values."""
    return any(
        item.callspec.params[name] not in values
        for marker in item.iter_markers("core")
        for name, values in marker.kwargs.items()
    )


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    for item in items:
        for fixture in MARKER_OF_FIXTURE.keys() & item.fixturenames:
            item.add_marker(MARKER_OF_FIXTURE[fixture])
        if is_outside_core(item):
            item.add_marker("full")

import sys

import pytest

from tests.sandbox.workshop import Workshop

collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]


@pytest.fixture
def workshop(bare_world):
    return Workshop(bare_world)

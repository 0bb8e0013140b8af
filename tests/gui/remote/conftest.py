import contextlib

import pytest

from tests.remote.test_install import bundle  # noqa: F401 - a fixture
from tests.rig.sshd import Sshd


@pytest.fixture
def hosts(bare_world, tmp_path):
    """`hosts(**options)` starts a machine that `bare_world` knows. Name it before `windows`, so that it ends last."""
    bare_world.env = dict(bare_world.env, HOME=str(tmp_path / "near"))
    bare_world.home = tmp_path / "near"
    with contextlib.ExitStack() as stack:

        def start(host="far", **options):
            far = stack.enter_context(Sshd(tmp_path / host, host=host, **options))
            far.introduce(bare_world)
            return far

        yield start
    (bare_world.data / "far-workspaces.json").unlink(missing_ok=True)

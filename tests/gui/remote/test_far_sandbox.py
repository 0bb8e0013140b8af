"""The sandbox's choices for a workspace behind a real sshd."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from golutra_py.gui.merging.sandbox_dialog import SandboxDialog
from golutra_py.protocol.sandbox import Allowance
from tests.gui.driving import dialog_of, until
from tests.gui.remote.visiting import arrive, connect_to
from tests.gui.test_sandbox import choices


@pytest.mark.full
async def test_a_path_is_allowed_in_the_far_home_and_for_the_far_workspace(bare_world, hosts, windows):
    far = hosts()
    (models := far.world.home / "models").mkdir()
    window = await windows(bare_world)
    await connect_to(window, far.place)
    await arrive(window, far)
    window.commands["sandbox"].trigger()
    dialog = await dialog_of(SandboxDialog)
    QTest.keyClicks(dialog.path, "~/models")
    QTest.keyClick(dialog.path, Qt.Key.Key_Return)
    await until(dialog.allowed.count)
    assert (choices(far.world).allowed, choices(bare_world).allowed) == ([Allowance(path=str(models))], [])

"""An engine of another release is restarted when that cuts no turn off, or when the user insists."""

import subprocess
import sys
from contextlib import contextmanager

import pytest
from PySide6.QtWidgets import QLabel

from golutra_py import __version__
from golutra_py.gui.state.link import LinkState
from tests.gui.driving import accept, click, dialog_of, until

OTHER_VERSION = "import golutra_py; golutra_py.__version__ = '0.0.1'"
OTHER_PROTOCOL = f"{OTHER_VERSION}; import golutra_py.protocol.handshake as h; h.PROTOCOL -= 1"
SILENT = f"{OTHER_PROTOCOL}; import golutra_py.protocol.overview as o; o.ListActivities.__name__ = 'Renamed'"


def command(patch):
    return [sys.executable, "-I", "-c", f"{patch}; from golutra_py.__main__ import main; main()"]


@pytest.fixture
async def window(own_world, windows):
    """With no engine."""
    window = await windows(own_world)
    assert not window.commands["restart_engine"].isEnabled()
    await window.mirror.link.stop_engine()
    await until(lambda: window.mirror.link.state is LinkState.STOPPED)
    return window


@contextmanager
def older_engine(world, patch):
    """The world's commands are of that release too."""
    world.command = command(patch)
    with subprocess.Popen([*world.command, "serve"], env=world.env) as engine:
        try:
            yield engine
        finally:
            engine.terminate()


async def says(window, words):
    await until(lambda: words in window.banners.engine.label.text())


async def is_replaced(window, engine):
    link = window.mirror.link
    await until(lambda: window.banners.engine.isHidden() and link.state is LinkState.UP)
    return (engine.poll(), link.version, window.commands["restart_engine"].isEnabled()) == (0, __version__, False)


@pytest.mark.parametrize("patch", [OTHER_VERSION, OTHER_PROTOCOL], ids=["version", "protocol"])
async def test_the_restart_is_offered_once_the_last_turn_has_ended(own_world, window, patch):
    button = window.banners.engine.button
    with older_engine(own_world, patch) as engine:
        await says(window, f"version 0.0.1, and this window is {__version__}. All members are idle")
        own_world.run("member", "add", "sh", "--cli", "shell")
        own_world.run("send", "sh", "touch began; until [ -e go ]; do sleep 0.1; done; touch ended")
        await until((own_world.project / "began").exists)
        window.commands["restart_engine"].trigger()  # whatever the bar says by now
        (await dialog_of()).reject()
        await says(window, "At work: sh.")
        assert button.text() == "Restart now…"
        (own_world.project / "go").touch()
        await says(window, "All members are idle")
        assert button.text() == "Restart the engine" and (own_world.project / "ended").exists()
        click(button)
        assert await is_replaced(window, engine)


async def test_an_engine_that_does_not_say_who_works_is_restarted_after_a_question(own_world, window):
    with older_engine(own_world, SILENT) as engine:
        await says(window, "It does not say")
        click(window.banners.engine.button)
        dialog = await dialog_of()
        assert any("interrupts the turns" in each.text() for each in dialog.findChildren(QLabel))
        await accept(dialog=dialog)
        assert await is_replaced(window, engine)

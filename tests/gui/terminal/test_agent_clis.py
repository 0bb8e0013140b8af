import pytest
import shiboken6
from PySide6.QtTest import QTest

from golutra_py.client.connection import Client
from golutra_py.gui.terminal.panel import TerminalPanel
from tests.gui.driving import until
from tests.gui.terminal.actions import in_view, press
from tests.rig.world import AGENT_CLIS


async def end_the_burst(view):
    """Move the cursor to and fro: the CLIs take an Enter right after a burst of letters as part of a paste."""
    for key in ("Left", "Right"):
        before = (view.link.state.cursor, in_view_styled(view))
        press(key)
        await until(lambda before=before: (view.link.state.cursor, in_view_styled(view)) != before)


def in_view_styled(view):
    """Some CLIs draw their cursor as a cell in reverse video."""
    return [view.link.lines.get(view.viewport.top + row) for row in range(view.viewport.fitting_rows)]


@pytest.mark.parametrize("cli", AGENT_CLIS)
@pytest.mark.core(cli=["claude", "gemini", "qwen"])
async def test_a_user_takes_over_and_writes_two_lines(world, become, cli):
    world.add("ada", cli)
    member, key = world.until_status("ada", "online"), world.script("Both lines **arrived**.")
    become(world)
    async with Client() as client:
        panel = TerminalPanel(client)
        panel.resize(860, 600)
        panel.show()
        panel.activateWindow()
        panel.open_terminal(member.terminal, member.name)
        view = panel.current.view
        try:
            await until(lambda: view.hasFocus() and view.link.state.columns == view.viewport.fitting_columns)
            for words, ending in ((key, "Shift+Return"), ("second line", "Return")):
                QTest.keyClicks(view, words)
                await until(lambda words=words: any(words in row for row in in_view(view)))
                await end_the_burst(view)
                press(ending)
            await until(lambda: any("Both lines arrived." in row for row in in_view(view)))
        finally:
            panel.close_terminal(member.terminal)
            panel.deleteLater()
            await until(lambda: not shiboken6.isValid(panel))
    (prompt,) = world.prompts(key)
    assert f"{key}\nsecond line" in prompt

import asyncio

import pytest
from PySide6.QtCore import QCoreApplication, QEvent

from golutra_py.client.connection import Client
from golutra_py.gui.terminal.panel import TerminalPanel
from tests.gui.driving import until


@pytest.fixture
async def panel(server):
    async with Client() as client:
        panel = TerminalPanel(client)
        panel.resize(800, 500)
        panel.show()
        panel.activateWindow()
        await until(panel.isActiveWindow)
        yield panel
        panel.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        await asyncio.sleep(0)


@pytest.fixture
def open_view(panel):
    async def open_view(key):
        """The view, once it has the focus and the terminal has taken its size."""
        panel.open_terminal(key, key)
        view = panel.panes[key].view
        await until(
            lambda: (
                view.hasFocus() and view.link.state[1:3] == (view.viewport.fitting_rows, view.viewport.fitting_columns)
            )
        )
        return view

    return open_view


@pytest.fixture
async def recorder(server, open_view):
    """A view, its terminal, and a function that gives what the program has read."""
    terminal, received = server.add_recorder("member-1")
    await until(lambda: received() is not None)
    return await open_view("member-1"), terminal, received

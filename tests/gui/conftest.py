"""Every async test and fixture below this folder runs on qasync's loop, as the window does."""

import asyncio
import copy
import gc
from pathlib import Path

import pytest
import qasync
import shiboken6
from PySide6.QtWidgets import QApplication

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.language.catalogues import use_language
from golutra_py.protocol.merging import CancelMerge
from golutra_py.protocol.requests import ControlMember, HideWorkspace, ListWorkspaces, OpenWorkspace
from golutra_py.protocol.tasks import CancelTask, ListTasks
from tests.gui.driving import close_window, open_window
from tests.rig.world import World


class Loop(qasync.QEventLoop):
    """qasync runs Qt's events once more after it has stopped, which breaks tasks that outlive a fixture's set-up."""

    def run_until_complete(self, future):
        future = asyncio.ensure_future(future, loop=self)
        future.add_done_callback(lambda _: self.stop())
        self.run_forever()
        return future.result()

    def close(self):
        """qasync leaves timers running, which crash the next loop if another thread has collected their owner."""
        if not self.is_closed():
            super().close()
            shiboken6.delete(self._timer)


def pytest_asyncio_loop_factories(config, item):
    return {"qt": lambda: Loop(QApplication.instance())}


@pytest.fixture(scope="session", autouse=True)
def themed_application(qapp):
    qapp.setQuitOnLastWindowClosed(False)
    theme()


@pytest.fixture(scope="module", autouse=True)
def garbage_dies_in_this_thread():
    """The rig's threads would delete Qt objects if the collector ran in them."""
    thresholds = gc.get_threshold()
    gc.set_threshold(0)
    yield
    gc.collect()
    gc.set_threshold(*thresholds)


@pytest.fixture(scope="session")
def shared_engine(tmp_path_factory):
    with World(tmp_path_factory.mktemp("window"), agents=False) as world:
        yield world


@pytest.fixture
def bare_world(shared_engine, tmp_path):
    """A new project and default settings, on an engine that many tests share."""
    world = copy.copy(shared_engine)
    world.project = tmp_path.resolve() / "project"
    world.project.mkdir()
    for name in ("settings.toml", "window.ini"):
        (world.data / name).unlink(missing_ok=True)
    for workspace in world.call(ListWorkspaces()):
        for task in world.call(ListTasks(workspace_id=workspace.id)):
            if "cancel" in task.actions:  # or it would be counted as needing the user, also in a hidden workspace
                world.call(CancelTask(task_id=task.id))
        for member in world.call(OpenWorkspace(path=workspace.path)).members if Path(workspace.path).is_dir() else ():
            if member.status == "needs_you" or member.merge_stage:
                world.call(CancelMerge(member_id=member.id))
                world.call(ControlMember(member_id=member.id, action="stop"))
        world.call(HideWorkspace(workspace_id=workspace.id))
    return world


@pytest.fixture
def own_world(tmp_path):
    """For a test that stops the engine, or changes what all its workspaces share."""
    with World(tmp_path, agents=False) as world:
        yield world


@pytest.fixture
async def windows(become):
    """`await windows(world)` opens that user's project. Name the world's fixture first, so that it ends last."""
    opened = []

    async def open_for(world, folder=..., **options):
        become(world)
        opened.append(await open_window(world.project if folder is ... else folder, **options))
        return opened[-1]

    yield open_for
    for window in opened:
        if shiboken6.isValid(window):
            await close_window(window)
    use_language("en")
    theme().set_fonts("", "")
    theme().set_mode("system")


@pytest.fixture
async def window(bare_world, windows):
    """On a real engine, with no agent CLI installed."""
    return await windows(bare_world)


@pytest.fixture(autouse=True)
def events_only_inside_the_loop(monkeypatch):
    """Between a test's phases pytest-qt would run the steps of tasks while no asyncio loop is running."""
    monkeypatch.setattr("pytestqt.plugin._process_events", lambda: None)

"""Every async test and fixture below this folder runs on qasync's loop, as the window does."""

import asyncio
import copy
import gc
import shutil

import pytest
import qasync
import shiboken6
from PySide6.QtWidgets import QApplication

from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.language.catalogues import use_language
from golutra_py.protocol.attention import ListAttention
from golutra_py.protocol.overview import CountWorkspaces
from golutra_py.protocol.requests import HideWorkspace, ListWorkspaces, OpenWorkspace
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


def is_unsettled(world):
    """Say whether earlier tests have left what counts and news would show, as they do of hidden workspaces too."""
    busy = any(one.working or one.needs_you for one in world.call(CountWorkspaces()).values())
    listed = (one for one in world.call(ListWorkspaces()) if one.exists)
    teams = [world.call(OpenWorkspace(path=one.path)) for one in listed]
    at_work = any(team.has_tasks or any(one.busy or one.merge_stage for one in team.members) for team in teams)
    return busy or at_work or bool(world.call(ListAttention()))


@pytest.fixture
def bare_world(shared_engine, tmp_path):
    """A new project and default settings, on an engine that many tests share."""
    world = copy.copy(shared_engine)
    world.project = tmp_path.resolve() / "project"
    world.project.mkdir()
    for name in ("settings.toml", "window.ini"):
        (world.data / name).unlink(missing_ok=True)
    (world.home / "team.toml").unlink(missing_ok=True)  # or Qt would ask whether to replace it, in a loop of its own
    if is_unsettled(world):
        world.run("stop")
        shutil.rmtree(world.data)
    for workspace in world.call(ListWorkspaces()):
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

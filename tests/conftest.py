import functools
import os
import sys

import pytest

from golutra_py.sandbox import system
from tests.rig.display import start_display
from tests.rig.office import Office
from tests.rig.terminal_server import TerminalServer
from tests.rig.world import World, require_isolation

pytest_plugins = ["tests.rig.sshd", "tests.rig.tiers", "tests.rig.watchdog"]

proof_once = functools.cache(system._proof)

SNAPSHOT_LIMITS = (
    "golutra_py.work.changes.review._SNAPSHOT_LIMIT_S",
    "golutra_py.members.change_notes._LIMIT_S",
)


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """No test may touch the real user's data."""
    os.environ["GOLUTRA_HOME"] = str(tmp_path_factory.mktemp("golutra-home"))


@pytest.fixture(scope="session")
def qapp_args():
    if sys.platform == "linux":
        os.environ.update(DISPLAY=start_display(), QT_QPA_PLATFORM="xcb")
    return ["golutra-py"]


@pytest.fixture(scope="session")
def agent_clis():
    """Mark a test as `agent_cli`. Every fixture that makes a `World` with agents names this one."""
    require_isolation()


@pytest.fixture
def world(agent_clis, tmp_path):
    """A user who has every agent CLI, signed in to the scripted model."""
    with World(tmp_path) as world:
        yield world


@pytest.fixture
def own_engine():
    """Mark a test as `slow`: starting and stopping an engine for it alone takes seconds."""


@pytest.fixture
def bare_world(own_engine, tmp_path):
    """A user with no agent CLI."""
    with World(tmp_path, agents=False) as world:
        yield world


@pytest.fixture
async def office(tmp_path, monkeypatch):
    """An engine in this process, on real SQLite, whose members are scripted runners."""
    monkeypatch.setenv("GOLUTRA_HOME", str(tmp_path / "data"))
    monkeypatch.setattr("golutra_py.storage.store.RETRY_S", 0.01)
    monkeypatch.setattr("golutra_py.members.loop._PAUSE_AFTER_A_FAULT_S", 0.01)
    monkeypatch.setattr("golutra_py.members.loop.RESET_POLL_S", 0.01)
    monkeypatch.setattr("golutra_py.sandbox.system._proof", proof_once)
    for limit in SNAPSHOT_LIMITS:  # so that a busy machine loses no turn's changes
        monkeypatch.setattr(limit, 60)
    async with Office(tmp_path / "project") as office:
        yield office


@pytest.fixture
async def server(tmp_path, monkeypatch):
    """Terminal sockets without an engine."""
    monkeypatch.setenv("GOLUTRA_HOME", str(tmp_path))
    async with TerminalServer(tmp_path) as server:
        yield server


@pytest.fixture
def become(monkeypatch):
    """`become(world)` gives this process that user's whole environment, for a `Client` or window in the test."""

    def replace_environment(world):
        for name in set(os.environ) - {"DISPLAY", "QT_QPA_PLATFORM", "PYTEST_CURRENT_TEST"}:
            monkeypatch.delenv(name)
        for name, value in world.env.items():
            monkeypatch.setenv(name, value)

    return replace_environment


@pytest.fixture(scope="module")
def shared_bare_world(tmp_path_factory):
    """One for a module's tests that change nothing."""
    with World(tmp_path_factory.mktemp("shared"), agents=False) as world:
        yield world

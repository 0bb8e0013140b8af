"""Commands and an engine that is suspended, busy, or cannot be found or write."""

import asyncio
import subprocess
import sys
import time

import psutil
import pytest
from filelock import FileLock

from golutra_py.client import connection, launcher, shutdown
from golutra_py.client.connection import Client
from golutra_py.client.timeouts import awake_timeout
from golutra_py.protocol.errors import EngineUnavailableError, RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import ListWorkspaces
from tests.rig.world import is_alive, wait_for

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="needs signals, prlimit and a mount namespace"),
]
BUSY_ENGINE = """
import time
from golutra_py.server import main

async def block(*_):
    time.sleep(600)

main._until_stopped = block
main.serve(on_demand=False)
"""


@pytest.fixture
def impatient(bare_world, become, monkeypatch):
    """This process is the world's user, with short time limits."""
    become(bare_world)
    monkeypatch.setattr(launcher, "PROBE_TIMEOUT_S", 0.5)
    monkeypatch.setattr(launcher, "STUCK_AFTER_S", 0.5)
    monkeypatch.setattr(connection, "_PROBE_EVERY_S", 0.1)
    monkeypatch.setattr(shutdown, "_SIGNAL_TIMEOUT_S", 2)
    return bare_world


def test_stop_ends_a_suspended_engine_and_its_members_without_engine_json(bare_world):
    bare_world.add("sh", "shell")
    bare_world.until_status("sh", "online")
    engine = bare_world.engine_process()
    processes = [engine, *engine.children(recursive=True)]
    engine.suspend()
    (bare_world.data / "engine.json").unlink()
    assert bare_world.json("stop") == {"stopped": True}
    assert not any(map(is_alive, processes))


async def test_stop_kills_an_engine_whose_loop_is_blocked(impatient):
    with subprocess.Popen([sys.executable, "-c", BUSY_ENGINE, "serve"], env=impatient.env) as engine:
        try:
            wait_for((impatient.data / "engine.json").exists)
            async with Client() as client:
                assert await shutdown.stop_engine(client)
            assert engine.poll() == -9
        finally:
            engine.kill()


async def test_stop_signals_no_other_holder_of_the_lock(impatient):
    impatient.data.mkdir()
    with FileLock(impatient.data / "engine.lock"), pytest.raises(RefusedError, match="Nothing was stopped"):
        async with Client() as client:
            await shutdown.stop_engine(client)


async def test_new_and_connected_clients_say_that_a_suspended_engine_does_not_answer(impatient):
    engine = impatient.engine_process()
    async with Client() as connected, Client() as new:
        await connected.call(ListWorkspaces())
        engine.suspend()
        for client in (connected, new):
            with pytest.raises(EngineUnavailableError) as refusal:
                await client.call(ListWorkspaces())
            assert refusal.value.code.phrase is Phrase.ENGINE_STUCK
        engine.resume()
        assert await connected.call(ListWorkspaces()) == []


def test_the_engine_restores_its_address_file(bare_world):
    address = bare_world.address()
    (bare_world.data / "engine.json").unlink()
    assert bare_world.json("member", "list") == []
    assert bare_world.address() == address


async def test_time_asleep_counts_for_no_time_limit():
    async with awake_timeout(0.5):
        await asyncio.sleep(0)
        time.sleep(0.6)
        await asyncio.sleep(0.01)
    with pytest.raises(TimeoutError):
        async with awake_timeout(0.01):
            await asyncio.Event().wait()


def test_the_doctor_finds_a_disk_that_filled_up(bare_world):
    bare_world.engine_process().rlimit(psutil.RLIMIT_FSIZE, (1, psutil.RLIM_INFINITY))
    checks = {check["subject"]: check for check in bare_world.json("doctor", check=False)}
    for subject in ("Database", "Data folder", "Logs"):
        assert (checks[subject]["verdict"], checks[subject]["detail_code"]["name"]) == ("problem", "folder_unwritable")


@pytest.mark.parametrize("command", ["member list", "doctor"])
def test_a_cold_start_on_a_full_disk_gives_the_reason(bare_world, command):
    bare_world.data.mkdir()
    fill = 'mount -t tmpfs -o size=64k none "$0" && { cat /dev/zero > "$0/filler" 2>/dev/null; exec "$@"; }'
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", fill, bare_world.data]
    result = subprocess.run(
        [*mounted, *bare_world.command, *command.split()], env=bare_world.env, capture_output=True, text=True
    )
    assert (result.returncode, "No space left on device" in result.stdout + result.stderr) == (1, True), result

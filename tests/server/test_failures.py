"""What clients are told when a route fails."""

import errno
import sqlite3
import subprocess
import sys

import pytest
from starlette.requests import HTTPConnection

from golutra_py.client.connection import Client
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import GetThread, ListProfiles, ListWorkspaces
from golutra_py.server.failures import explain
from tests.mcp.test_server import connect
from tests.rig.world import wait_for

FAULTY_ENGINE = """
import dataclasses
from golutra_py.server import broadcast, dispatch, main
from golutra_py.shells.sessions import Sessions

def fail(*_):
    raise KeyError("a secret")

async def fail_later(_):
    yield fail()

dispatch._ROUTES["ListProfiles"] = dataclasses.replace(dispatch._ROUTES["ListProfiles"], handler=fail)
Sessions.describe = fail
broadcast.Subscription.texts = fail_later
main.serve(on_demand=False)
"""


@pytest.fixture
def faulty(bare_world):
    with subprocess.Popen([sys.executable, "-c", FAULTY_ENGINE], env=bare_world.env, cwd=bare_world.home) as engine:
        wait_for((bare_world.data / "engine.json").exists)
        yield bare_world
        engine.terminate()


@pytest.mark.slow
async def test_an_unexpected_exception_is_logged_and_named_to_every_kind_of_client(faulty, become):
    assert faulty.post("/v1/app/ListProfiles", b"{}")[0] == 500
    result = faulty.run("profile", "list", check=False)
    assert (result.returncode, result.stderr) == (1, f"Error: {Phrase.UNEXPECTED}\n")
    async with connect(faulty) as mcp:
        result = await mcp.call_tool("list_sessions", {})
        assert (result.is_error, result.content[0].text) == (True, Phrase.UNEXPECTED)
    become(faulty)
    async with Client() as client:
        with pytest.raises(RefusedError) as refusal:
            await client.call(ListProfiles())
        assert refusal.value.code == Phrase.UNEXPECTED.code()
        assert await client.call(ListWorkspaces()) == []
        with pytest.raises(NotFoundError):
            await client.call(GetThread(message_id=99))
        with pytest.raises(RefusedError) as refusal:
            async with client.events() as events:
                await anext(events)
        assert refusal.value.code == Phrase.UNEXPECTED.code()
    log = (faulty.data / "logs/engine.log").read_text()
    assert all(f"Unexpected failure in /v1/{path}" in log for path in ("app/ListProfiles", "tools/list_s", "events"))
    assert "KeyError" in log


def sqlite_error(*statements):
    connection = sqlite3.connect(":memory:")
    with pytest.raises(sqlite3.Error) as raised:
        connection.executescript(";".join(statements))
    connection.close()
    return raised.value


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 507),
        (sqlite_error("PRAGMA max_page_count = 1", "CREATE TABLE t (x)"), 507),
        (sqlite_error("SELECT * FROM missing"), 500),
        (sqlite_error("CREATE TABLE t (x NOT NULL)", "INSERT INTO t VALUES (NULL)"), 500),
        (OSError(errno.EMFILE, "Too many open files"), 500),
        (OSError(errno.ENAMETOOLONG, "File name too long"), 422),
        (TimeoutError(), 500),
    ],
    ids=str,
)
async def test_only_the_disks_errors_blame_the_disk(error, status):
    answer = await explain(HTTPConnection({"type": "http", "path": "/"}), error)
    assert (answer.status_code, b"Is the disk full" in answer.body) == (status, status == 507)

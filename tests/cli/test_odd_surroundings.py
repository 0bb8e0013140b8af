"""A deleted current folder, a variable that is not text, and a typo in the settings."""

import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters, stdio_client

from golutra_py.protocol.requests import GetSettings, Request
from golutra_py.protocol.sessions import OpenSession
from tests.mcp.test_server import connect

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such folders or variables"),
]
IN_DELETED_FOLDER = ["sh", "-c", 'mkdir gone && cd gone && rmdir ../gone && exec "$@"', "sh"]
NOT_TEXT = {"LATIN": os.fsdecode(b"caf\xe9")}


@pytest.mark.parametrize(("command", "env"), [("member list", {}), (".", {}), ("serve", {"GOLUTRA_HOME": "data"})])
def test_a_deleted_current_folder_is_named(bare_world, command, env):
    arguments = [*IN_DELETED_FOLDER, *bare_world.command, *command.split()]
    result = subprocess.run(arguments, cwd=bare_world.project, env=bare_world.env | env, capture_output=True, text=True)
    assert result.stderr.endswith("Error: The current folder no longer exists. Change to another one.\n")
    assert (result.returncode, "Traceback" in result.stderr) == (1, False)


async def test_mcp_works_in_a_deleted_folder(bare_world):
    arguments = [*IN_DELETED_FOLDER[1:], *bare_world.command, "mcp"]
    server = StdioServerParameters(command="sh", args=arguments, env=bare_world.env, cwd=bare_world.project)
    async with Client(stdio_client(server)) as client:
        assert "Give an existing folder as cwd" in (await client.call_tool("spawn_session", {})).content[0].text
        assert not (await client.call_tool("spawn_session", {"cwd": str(bare_world.project)})).is_error


def subclasses(kind):
    return [one for child in kind.__subclasses__() for one in (child, *subclasses(child))]


def test_no_request_carries_a_variable_that_is_not_text(monkeypatch):
    monkeypatch.setenv("LATIN", NOT_TEXT["LATIN"])
    kinds = [kind for kind in subclasses(Request) if "env" in kind.model_fields]
    assert OpenSession in kinds
    for kind in kinds:
        env = kind.model_fields["env"].default_factory()
        assert ("LATIN" in env, "PATH" in env) == (False, True), kind


async def test_mcp_and_the_doctor_work_with_a_variable_that_is_not_text(bare_world):
    bare_world.run("doctor", env=NOT_TEXT)
    async with connect(bare_world, **NOT_TEXT) as client:
        session = (await client.call_tool("spawn_session", {})).structured_content
        assert (await client.call_tool("exec_command", session | {"command": "echo hi"})).structured_content[
            "output"
        ] == "hi"


def test_sessions_keep_the_last_good_settings_after_a_typo(bare_world):
    bare_world.data.mkdir()
    settings = bare_world.data / "settings.toml"
    settings.write_text('default_shell = "sh"')
    bare_world.call(GetSettings())
    settings.write_text('default_shel = "sh"')
    assert bare_world.post("/v1/tools/spawn_session", b"{}")[0] == 200
    tasks = json.dumps({"tasks": [{"name": "t", "commands": ["true"]}]}).encode()
    assert json.loads(bare_world.post("/v1/tools/run_tasks", tasks)[1])["tasks"][0]["state"] == "succeeded"
    assert bare_world.call(OpenSession(cwd=str(bare_world.project))).name == "sh"

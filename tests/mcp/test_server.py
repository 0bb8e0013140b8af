"""`golutra-py mcp`, driven by the SDK's own client and by Claude Code."""

import json

import pytest
from mcp import Client, StdioServerParameters, stdio_client

from golutra_py.protocol.requests import AnswerQuestion
from golutra_py.protocol.tools import TERMINAL_TOOLS
from tests.rig.world import ASKS_PERMISSION


def connect(world, **env):
    program, *arguments = world.command
    server = StdioServerParameters(command=program, args=[*arguments, "mcp"], env=world.env | env, cwd=world.project)
    return Client(stdio_client(server))


async def test_every_tool_works_over_mcp(bare_world):
    used = set()

    async def call(client, name, **arguments):
        used.add(name)
        result = await client.call_tool(name, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def refusal(client, name, **arguments):
        result = await client.call_tool(name, arguments)
        assert result.is_error
        return result.content[0].text

    bare_world.address()  # so that the engine does not inherit the first server's variables
    async with connect(bare_world) as second:
        async with connect(bare_world, MINE="first's") as first:
            names = {tool.name for tool in (await first.list_tools()).tools}
            session = await call(first, "spawn_session", shell="bash")
            result = await call(first, "exec_command", command="x=kept; echo $MINE", **session)
            assert (result["output"], result["cwd"]) == ("first's", str(bare_world.project))
            owner = (await call(second, "list_sessions"))["sessions"][0]["owner"]
            assert owner in await refusal(second, "exec_command", command="ls", wait_for_seconds=0, **session)

        assert (await call(second, "exec_command", command="echo $x", **session))["output"] == "kept"
        assert (await call(second, "exec_command", command="cat", wait_for_seconds=0.3, **session))["timeout"]
        await call(second, "send_input", text="meow", keys=["Enter"], **session)
        await call(second, "send_signal", signal="EOF", **session)
        output = await call(second, "read_output", from_line=2, wait_for_seconds=30, **session)
        assert output == {"lines": ["meow", "meow"], "next_line": 4, "dropped": 0, "running": False, "exit_code": 0}
        assert (await call(second, "get_terminal_history", since_line=1, **session))["lines"][0] == "kept"
        assert "meow" in (await call(second, "read_screen", **session))["lines"]
        await call(second, "release_session", **session)
        assert (await call(second, "list_sessions"))["sessions"][0]["owner"] is None
        await call(second, "destroy_session", **session)
        tasks = await call(second, "run_tasks", tasks=[{"name": "t", "commands": ["echo ok"]}], output_file="out.md")
        assert tasks == {"tasks": [{"name": "t", "state": "succeeded", "exit_code": 0, "output": "ok"}]}
        assert (bare_world.project / "out.md").exists()
        assert used == names == {tool.name for tool in TERMINAL_TOOLS}
        assert "rows" in await refusal(second, "spawn_session", rows="many")

        bare_world.kill_engine()
        await refusal(second, "read_screen", **session)  # it may not have noticed yet
        assert "spawn_session" in await refusal(second, "read_screen", **session)
        session = await call(second, "spawn_session")
        assert (await call(second, "exec_command", command="pwd", **session))["output"] == str(bare_world.project)


def test_claude_code_keeps_a_variable_between_two_calls(world):
    world.add("ada", "claude", *ASKS_PERMISSION["claude"])

    def turn(*steps):
        """Allows each call, which the CLI must ask about, and returns what the model was given back."""
        key = world.script(*steps, "Done.")
        message = world.send("ada", key)
        for _ in steps:
            member = world.until(lambda: (ada := world.member("ada")).question and ada.question.id and ada)
            world.call(AnswerQuestion(member_id=member.id, question_id=member.question.id, choice=0))
        assert world.settled(message)[1].text == "Done."
        last = [call for call in world.model.calls if call.key == key and call.step == len(steps)][-1]
        return json.loads(json.loads([text for role, text in last.history if role == "result"][-1])["content"])

    session = turn({"tool": "spawn_session", "args": {"shell": "bash"}})
    result = turn(
        {"tool": "exec_command", "args": session | {"command": "answer=$((6 * 7))"}},
        {"tool": "exec_command", "args": session | {"command": "echo $answer"}},
    )
    assert (result["output"], result["cwd"]) == ("42", str(world.project))


@pytest.mark.full
async def test_a_long_call_sends_progress_so_that_no_client_gives_up(bare_world):
    async def on_progress(progress, total, message):
        (bare_world.project / "heard").touch()

    async with connect(bare_world) as client:
        session = (await client.call_tool("spawn_session", {"shell": "bash"})).structured_content
        arguments = {"command": "until [ -e heard ]; do sleep 0.1; done", "wait_for_seconds": 60, **session}
        result = await client.call_tool("exec_command", arguments, progress_callback=on_progress)
    assert result.structured_content["exit_code"] == 0

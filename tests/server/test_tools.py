"""The terminal tools over HTTP, the window's requests, and the shell member."""

import asyncio
import json
import socket
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psutil
import pytest

from golutra_py.client.connection import Client
from golutra_py.client.terminal_link import TerminalLink
from golutra_py.protocol import events, sessions
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.tools import TERMINAL_TOOLS
from tests.rig.world import World, is_alive
from tests.shells.driving import until

pytestmark = pytest.mark.xdist_group("tools")


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    with World(tmp_path_factory.mktemp("tools"), agents=False) as world:
        world.env["SHELL"] = "/bin/bash"
        yield world


def call(world, tool, *, agent="alice", token=None, **arguments):
    headers = {"X-Golutra-Agent": agent}
    status, body = world.post(f"/v1/tools/{tool}", json.dumps(arguments).encode(), token=token, headers=headers)
    if status != 200:
        assert 400 <= status < 500
        raise RefusedError(json.loads(body)["error"])
    return json.loads(body)


def listed(world, session_id):
    return next(session for session in call(world, "list_sessions")["sessions"] if session["id"] == session_id)


@pytest.mark.slow
def test_eight_agents_on_one_session_each_get_their_own_output(user):
    session = call(user, "spawn_session", shared=True)

    def work(agent):
        for n in range(50):
            command = f"echo {agent}-{n}; printf end; (exit {n})"
            result = call(user, "exec_command", agent=agent, command=command, wait_for_seconds=60, **session)
            assert (result["output"], result["exit_code"]) == (f"{agent}-{n}\nend", n)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, [f"agent{n}" for n in range(8)]))
    lines = call(user, "get_terminal_history", since_line=0, **session)["lines"]
    assert len(lines) == 8 * 50 * 3
    assert all(tag.startswith(f"[{line.split('-')[0]}] $") for tag, line in zip(lines[::3], lines[1::3], strict=True))


def test_a_session_starts_as_asked(user):
    session = call(user, "spawn_session", cwd=str(user.project), rows=10, cols=50, env={"A": "b c"}, name="mine")
    assert call(user, "exec_command", command="echo $A; stty size", **session) == {
        "session_ended": False,
        "output": "b c\n10 50",
        "exit_code": 0,
        "timeout": False,
        "cwd": str(user.project),
        "truncated": False,
        "first_line": 0,
        "next_line": 2,
    }
    assert len(call(user, "read_screen", agent="bob", **session)["lines"]) == 10
    assert listed(user, **session).items() >= {"name": "mine", "owner": "alice", "shell": "bash"}.items()


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("exec_command", {"session_id": "member-1", "command": "true"}, "list_sessions"),
        ("spawn_session", {"cwd": "/no/such"}, "existing folder"),
        ("spawn_session", {"cwd": "a\0b"}, "existing folder"),
        ("spawn_session", {"shell": "nosuch"}, "installed: bash"),
        ("spawn_session", {"shell": "x" * 5000}, "installed: bash"),
        ("spawn_session", {"shell": "false"}, "exited at once with code 1"),
        ("spawn_session", {"rows": 10**9}, "rows: .* 500"),
        ("spawn_session", {"env": {"A=B": "c"}}, "cannot be the name"),
        ("spawn_session", {"folder": "/"}, "folder: is not a known key"),
        ("exec_command", {"command": "x" * (2**20 + 1)}, "at most 1 MB"),
        ("exec_command", {"command": "a\0b"}, "NUL"),
        ("exec_command", {"command": "true", "wait_for_seconds": 1e9}, "3600"),
        ("read_output", {"from_line": -1}, "from_line"),
        ("send_signal", {"signal": "SIGWINCH"}, "SIGINT"),
        ("send_input", {}, "text, keys or both"),
    ],
)
def test_bad_input_says_what_to_do(user, tool, arguments, advice):
    session = {} if tool == "spawn_session" else call(user, "spawn_session")
    with pytest.raises(RefusedError, match=advice):
        call(user, tool, **session | arguments)


def test_a_command_whose_caller_hung_up_is_never_typed(user):
    session = call(user, "spawn_session", cwd=str(user.project))
    call(user, "exec_command", command="read", wait_for_seconds=0, **session)
    address, body = user.address(), json.dumps(session | {"command": "touch abandoned", "wait_for_seconds": 60})
    url = urlsplit(address["url"])
    with socket.create_connection((url.hostname, url.port)) as connection:
        connection.sendall(
            f"POST /v1/tools/exec_command HTTP/1.1\r\nHost: {url.netloc}\r\n"
            f"Authorization: Bearer {address['token']}\r\n"
            f"X-Golutra-Agent: alice\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        call(user, "read_output", wait_for_seconds=0.1, **session)
    call(user, "send_input", keys=["Enter"], **session)
    assert call(user, "exec_command", command="test -e abandoned", **session)["exit_code"] == 1


def test_the_tools_and_their_page_are_guarded(user):
    for options, status in [
        ({"token": "wrong"}, 401),
        ({"headers": {"Origin": "http://example.test"}}, 403),
        ({"headers": {"Host": "example.test"}}, 403),
    ]:
        assert user.post("/v1/tools/list_sessions", b"{}", **options)[0] == status

    def get(path, token):
        request = urllib.request.Request(user.address()["url"] + path, headers={"Authorization": f"Bearer {token}"})
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return response.read().decode()

    page, document = (get(path, user.address()["token"]) for path in ("/docs", "/openapi.json"))
    assert "://" not in page and "<script" not in page and "$ref" not in document
    for tool in TERMINAL_TOOLS:
        assert f"/v1/tools/{tool.name}" in page and f"/v1/tools/{tool.name}" in json.loads(document)["paths"]
    for path in ("/docs", "/openapi.json"):
        with pytest.raises(urllib.error.HTTPError, match="401"):
            get(path, "")


async def test_the_user_opens_watches_and_ends_a_session(user, become):
    become(user)
    async with Client() as client, client.events() as stream:
        session = await client.call(sessions.OpenSession(cwd=str(user.project)))
        assert session in await client.call(sessions.ListSessions())
        link = TerminalLink(client, session.terminal)
        watching = asyncio.create_task(link.run())
        link.show(True)
        await until(lambda: any("project" in line.text for line in link.lines.values()))
        link.type(b"sleep 100\r")
        async for event in stream:
            if isinstance(event, events.SessionChanged) and event.session.running == "sleep 100":
                break
        with pytest.raises(RefusedError, match="only read"):
            call(user, "exec_command", agent=session.owner, session_id=session.id, command="ls", wait_for_seconds=0)
        watching.cancel()
        await client.call(sessions.DestroySession(session_id=session.id))
        async for event in stream:
            if event == events.SessionRemoved(number=event.number, session_id=session.id):
                break


def test_a_member_is_known_by_its_token(user):
    user.add("tess", "shell")
    token = user.ask("tess", "echo $GOLUTRA_MEMBER_TOKEN").text.splitlines()[1]
    session = call(user, "spawn_session", agent="someone-else", token=token)
    assert listed(user, **session).items() >= {"owner": "tess", "cwd": str(user.project)}.items()
    with pytest.raises(RefusedError, match="belongs to tess"):
        call(user, "release_session", agent="tess", **session)
    with pytest.raises(RefusedError, match="Only the user"):
        user.call(sessions.DestroySession(**session), token=token)


def test_the_shell_member_runs_each_message(user):
    user.add("sh", "shell")
    assert user.ask("sh", "x=5").text == "Exit code 0"
    assert user.ask("sh", "echo $x '````'; false").text == "`````text\n5 ````\n`````\n\nExit code 1"

    message = user.send("sh", "echo early; sleep 100")
    user.until(lambda: [reply.text for reply in user.thread(message)[1:]] == ["```text\nearly\n```"])
    user.control("sh", "interrupt")
    _, reply = user.settled(message)
    assert (reply.notice, reply.text.endswith("Exit code 130")) == (Phrase.INTERRUPTED.code(), True)

    user.keys("sh", "echo half")
    user.until(lambda: user.member("sh").detail == Phrase.DRAFT.code())
    message = user.send("sh", "echo whole")
    user.until(lambda: user.delivery(message).reason == Phrase.DRAFT.code())
    user.keys("sh", "C-u")
    assert user.settled(message)[1].text == "```text\nwhole\n```\n\nExit code 0"

    user.ask("sh", "sh")
    assert user.ask("sh", "echo inner; exit 2").text.endswith("Exit code 2")
    assert user.ask("sh", "exit 3").text.endswith("Exit code 3")
    user.until_status("sh", "offline")
    assert user.ask("sh", "echo ${x-gone}").text == "```text\ngone\n```\n\nExit code 0"

    message = user.send("sh", "sleep 100")
    user.until(lambda: user.delivery(message).state == "delivered")
    user.control("sh", "stop")
    assert user.delivery(message).state == "cancelled"


def test_sessions_end_with_the_engine_which_has_no_qt(bare_world):
    session = call(bare_world, "spawn_session", shell="bash")
    output = call(bare_world, "exec_command", command="nohup sleep 100 >/dev/null 2>&1 & echo $!", **session)["output"]
    job = psutil.Process(int(output.split()[-1]))
    if hasattr(psutil.Process, "memory_maps"):
        assert not any("PySide6" in mapping.path for mapping in bare_world.engine_process().memory_maps())
    bare_world.run("stop")
    assert not is_alive(job)

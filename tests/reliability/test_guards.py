"""Our own engine refuses strangers, and input past its limits."""

import json
import subprocess
from contextlib import closing
from http.client import HTTPConnection

import psutil
import pytest
from starlette.routing import WebSocketRoute
from websockets.utils import generate_key

from golutra_py.protocol import limits, requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.team_tools import TEAM_TOOLS
from golutra_py.server.app import routes
from tests.rig import web

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("guards")]
PARTS = {"name": "ListWorkspaces", "key": "member-1", "member_id": 1}


@pytest.fixture(scope="module")
def world(shared_bare_world):
    shared_bare_world.add("sh", "shell")
    return shared_bare_world


@pytest.fixture(scope="module")
def sockets(world):
    (world.project / "serve.pl").write_text(web.SERVER)
    world.run("workspace", "set", "run", web.RUN)
    port = world.json("run", "sh")["ports"][0]["port"]
    return [one.path_format.format(**PARTS, port=port) for one in routes(None) if isinstance(one, WebSocketRoute)]


@pytest.fixture(scope="module")
def member_token(world):
    return world.ask("sh", "echo $GOLUTRA_MEMBER_TOKEN").text.split("\n")[1]


def status(world, method, path, headers):
    with closing(HTTPConnection(world.address()["url"].removeprefix("http://"))) as connection:
        connection.request(method, path, headers=headers)
        return connection.getresponse().status


def opens(world, path, headers):
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    return status(world, "GET", path, upgrade | {"Sec-WebSocket-Key": generate_key()} | headers) == 101


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_it_listens_on_loopback_only(world):
    listening = [one.laddr.ip for one in world.engine_process().net_connections() if one.status == psutil.CONN_LISTEN]
    assert listening == ["127.0.0.1"]


def test_every_route_needs_the_token_in_its_header(world):
    token = world.address()["token"]
    paths = ["/", "/v1/hello", *(route.path_format.format(**PARTS, port=80) for route in routes(None))]
    for path in paths:
        for headers in ({}, bearer(""), bearer("wrong"), bearer("é"), {"Cookie": f"token={token}"}):
            assert {status(world, method, f"{path}?token={token}", headers) for method in ("GET", "POST")} == {401}


@pytest.mark.parametrize(
    "foreign",
    [{"Host": "example.com"}, {"Origin": "https://example.com"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_token(world, sockets, foreign):
    own = bearer(world.address()["token"])
    assert (status(world, "GET", "/openapi.json", own), status(world, "GET", "/openapi.json", own | foreign)) == (
        200,
        403,
    )
    for path in sockets:
        assert [opens(world, path, headers) for headers in (own, {}, own | foreign)] == [True, False, False]


def test_a_member_cannot_borrow_a_name(world, member_token):
    answer = world.post("/v1/tools/list_team", b"{}", token=member_token, headers={"X-Golutra-Agent": "someone"})[1]
    assert json.loads(answer)["you"] == "sh"
    assert world.post(f"/v1/tools/{TEAM_TOOLS[0].name}", b"{}", headers={"X-Golutra-Agent": "sh"})[0] == 403


def test_no_token_is_in_a_log_or_on_a_command_line(world, member_token):
    engine = world.engine_process()
    public = str([process.cmdline() for process in (engine, *engine.children(recursive=True))])
    assert member_token not in public
    public += "".join(log.read_text() for log in (world.data / "logs").iterdir())
    assert world.address()["token"] not in public


def test_opening_a_folder_runs_nothing_in_it(bare_world):
    project = bare_world.project
    for module in ("sitecustomize", "click", "uvicorn", "json"):
        (project / f"{module}.py").write_text(f"open({str(project / 'ran')!r}, 'w')")
    subprocess.run(["git", "init", "-q"], cwd=project, env=bare_world.env, check=True)
    subprocess.run(["git", "config", "core.fsmonitor", "touch ran"], cwd=project, env=bare_world.env, check=True)
    bare_world.run("history", "#general")
    bare_world.run("doctor")
    assert not (project / "ran").exists()


def test_an_agents_words_cannot_control_the_terminal_that_prints_them(world):
    world.send("#general", "a\x1b]52;c;aGk=\x07b")
    assert "\x1b" not in world.run("history", "#general").stdout


def test_input_past_a_limit_is_refused_with_that_limit(world):
    with pytest.raises(RefusedError, match="at most 256 KB"):
        world.send("#general", "界" * (limits.MESSAGE_BYTES // 3 + 1))
    assert world.send("#general", "x" * limits.MESSAGE_BYTES).text == "x" * limits.MESSAGE_BYTES
    assert "256 KB" in world.run("send", "#general", "-", stdin="x" * 300_000, check=False).stderr
    oversized = bearer(world.address()["token"]) | {"Content-Length": str(limits.REQUEST_BYTES + 1)}
    assert status(world, "POST", "/v1/app/SendMessage", oversized) == 413
    with pytest.raises(RefusedError, match="at most 4 MB"):  # also for a client that sends it all before it listens
        world.send("#general", "x" * 4 * limits.REQUEST_BYTES)
    for name in ("x" * 33, "two words", "", "all", "SH", "#x"):
        with pytest.raises(RefusedError, match="name"):
            world.add(name, "shell")


@pytest.mark.slow
def test_a_full_queue_refuses_the_message_whole(world):
    world.ask("sh", "true")
    conversation_id = world.conversation("sh").id
    running = world.send("sh", "sleep 600")
    world.until(lambda: world.delivery(running).state == "delivered")
    for _ in range(limits.QUEUE_LENGTH):
        last = world.call(requests.SendMessage(conversation_id=conversation_id, text="true", env={}))
    with pytest.raises(RefusedError, match="1000 messages waiting"):
        world.send("sh", "true")
    assert world.history("sh")[-1].id == last.id
    world.run("team", "stop-all")
    assert world.delivery(last).state == "cancelled"

"""Every route, socket and request against the rights that docs/reliability.md gives a member's token."""

import json
from contextlib import closing

import pytest
from starlette.routing import WebSocketRoute
from websockets import InvalidStatus
from websockets.asyncio.client import connect

from golutra_py.protocol import requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import EVENT
from golutra_py.protocol.http_client import HttpClient
from golutra_py.protocol.tasks import AddTask, TaskSpec
from golutra_py.protocol.team_tools import TEAM_TOOLS
from golutra_py.protocol.tools import TERMINAL_TOOLS
from golutra_py.server.app import routes
from golutra_py.server.dispatch import _ROUTES

pytestmark = pytest.mark.xdist_group("member-rights")
OPEN_ROUTES = {
    *("/v1/app/{name}", "/v1/events", "/v1/agent", "/docs", "/openapi.json"),
    *(f"/v1/tools/{tool.name}" for tool in (*TERMINAL_TOOLS, *TEAM_TOOLS)),
}
OPEN_REQUESTS = {"OpenWorkspace", "FindWorkspace", "ReadScreen", "SendMessage", "ListMessages", "GetThread"}


def add_member(world, name):
    world.add(name, "shell")
    return world.ask(name, "echo $GOLUTRA_MEMBER_TOKEN").text.split("\n")[1]


def socket_of(world, token, path):
    url = world.address()["url"].replace("http", "ws") + path
    return connect(url, additional_headers={"Authorization": f"Bearer {token}"}, proxy=None)


@pytest.fixture(scope="module")
def world(shared_bare_world):
    return shared_bare_world


@pytest.fixture(scope="module")
def token(world):
    return add_member(world, "sh")


@pytest.fixture(scope="module")
def foreign(world, tmp_path_factory):
    """Another workspace, with a member."""
    opening = requests.OpenWorkspace(path=str(tmp_path_factory.mktemp("foreign")))
    world.call(requests.AddMember(workspace_id=world.call(opening).workspace.id, name="other", cli="shell"))
    return world.call(opening)


async def test_only_the_documented_routes_are_open(world, token):
    opened = set()
    with closing(HttpClient()) as http:
        for route in routes(None):
            path = route.path_format.format(name="FindWorkspace", key=world.member("sh").terminal, member_id=1, port=80)
            if isinstance(route, WebSocketRoute):
                try:
                    async with socket_of(world, token, path):
                        status = 200
                except InvalidStatus as error:
                    status = error.response.status_code
            else:
                url, headers = world.address()["url"] + path, {"Authorization": f"Bearer {token}"}
                status = (await http.request(min(route.methods), url, headers, b"[]")).status
            if status != 403:
                assert status in (200, 422), path
                opened.add(route.path)
    assert opened == OPEN_ROUTES


def test_only_the_documented_requests_are_open(world, token):
    assert {name for name in _ROUTES if world.post(f"/v1/app/{name}", b"[]", token=token)[0] != 403} == OPEN_REQUESTS


def test_no_open_request_reaches_another_workspace(world, token, foreign):
    chat_id = foreign.conversations[0].id
    message = world.call(requests.SendMessage(conversation_id=chat_id, text="private"))
    redirected = [kind(path=foreign.workspace.path) for kind in (requests.OpenWorkspace, requests.FindWorkspace)]
    refused = [
        requests.ReadScreen(member_id=foreign.members[0].id),
        requests.SendMessage(conversation_id=chat_id, text="x"),
        requests.ListMessages(conversation_id=chat_id),
        requests.GetThread(message_id=message.id),
    ]
    assert {type(request).__name__ for request in redirected + refused} == OPEN_REQUESTS
    assert {world.call(request, token=token).workspace.path for request in redirected} == {str(world.project)}
    for request in refused:
        with pytest.raises(RefusedError, match="own workspace"):
            world.call(request, token=token)


def test_no_team_tool_reaches_another_workspace(world, token, foreign):
    task = world.call(AddTask(workspace_id=foreign.workspace.id, spec=TaskSpec(title="other")))
    calls = {
        "list_team": {},
        "read_conversation": {"conversation": "other"},
        "post_message": {"conversation": "other", "text": "x"},
        "read_changes": {"member": "other"},
        "list_tasks": {},
        "add_task": {"title": "x", "after": [task.id]},
        "claim_task": {"id": task.id},
        "update_task": {"id": task.id, "note": "x"},
        "read_earlier_turns": {},
    }
    assert set(calls) == {tool.name for tool in TEAM_TOOLS}
    answers = [world.post(f"/v1/tools/{name}", json.dumps(body).encode(), token=token) for name, body in calls.items()]
    assert [status for status, _ in answers] == [200, 404, 404, 404, 200, 404, 404, 404, 200]
    assert b"other" not in answers[0][1] + answers[4][1] + answers[8][1]


def test_a_members_commands_need_none_of_our_folders(world, token, tmp_path):
    url = world.ask("sh", "echo $GOLUTRA_ENGINE_URL").text.split("\n")[1]
    env = {"GOLUTRA_MEMBER_TOKEN": token, "GOLUTRA_ENGINE_URL": url, "GOLUTRA_HOME": str(tmp_path / "hidden")}
    assert world.json("send", "#general", "hello", "--wait", env=env)["message"]["author"] == "sh"
    assert "Only the user" in world.run("workspace", "list", env=env, check=False).stderr
    assert not (tmp_path / "hidden").exists()


async def test_a_member_hears_only_its_workspace_and_only_until_it_is_removed(world, foreign):
    other = foreign.members[0]
    chat_id = foreign.conversation_named("other").id
    async with socket_of(world, add_member(world, "ear"), "/v1/events") as socket:
        world.settled(world.call(requests.SendMessage(conversation_id=chat_id, text="echo private; sleep 0.3")))
        world.call(requests.SetDnd(member_id=other.id, on=False))
        channel = world.call(requests.CreateChannel(workspace_id=foreign.workspace.id, name="private"))
        for conversation_id, delete in ((chat_id, False), (channel.id, True)):
            world.call(requests.ClearConversation(conversation_id=conversation_id, delete=delete))
        world.send("#general", "for all here")
        world.control("ear", "remove")
        texts = [text async for text in socket]
    assert {EVENT.validate_json(text).workspace_id for text in texts} == {world.team().workspace.id}
    assert ("for all here" in "".join(texts), "private" in "".join(texts)) == (True, False)

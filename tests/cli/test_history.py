"""Reading a conversation, and waiting in one that goes away."""

import json
import subprocess

import pytest

from golutra_py.protocol.requests import ClearConversation, CreateChannel, SendMessage

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("history")]
COUNT = 850  # more than two pages


@pytest.fixture(scope="module")
def world(shared_bare_world):
    chat_id = shared_bare_world.conversation("#general").id
    for number in range(COUNT):
        shared_bare_world.call(SendMessage(conversation_id=chat_id, text=f"{number} 你好 😀 {'x' * 500}", env={}))
    return shared_bare_world


def start(world, *arguments, **env):
    pipe = subprocess.PIPE
    return subprocess.Popen(
        [*world.command, *arguments], cwd=world.project, env=world.env | env, stdout=pipe, stderr=pipe
    )


@pytest.mark.parametrize("limit", [None, 0, 1, 501, 5000])
def test_the_limit_keeps_the_last_messages_oldest_first(world, limit):
    printed = world.run("history", "#general", "--json", *([] if limit is None else ["--limit", limit])).stdout
    first = 0 if limit is None else max(COUNT - limit, 0)
    assert [int(message["text"].split()[0]) for message in json.loads(printed)] == list(range(first, COUNT))


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_closed_pipe_ends_it_quietly(world, form):
    with start(world, "history", "#general", *form) as history:
        assert history.stdout.read(1) == b"["
        history.stdout.close()
        assert history.stderr.read() == b""


def test_a_gbk_console_gets_an_escape_for_an_emoji(world):
    code = "import sys; sys.stdout.reconfigure(encoding='gbk'); from golutra_py.__main__ import main; main()"
    command = [world.command[0], "-c", code, "history", "#general", "--limit", "1"]
    result = subprocess.run(command, cwd=world.project, env=world.env, capture_output=True, check=True)
    assert "849 你好 \\U0001f600" in result.stdout.decode("gbk")


@pytest.mark.parametrize("end", ["clear", "delete", "remove"])
def test_waiting_ends_when_the_conversation_goes(world, end):
    world.add(end, "shell")
    to = world.call(CreateChannel(workspace_id=world.team().workspace.id, name="gone")).name if end == "delete" else end
    with start(world, "send", to, f"@{end} sleep 600" if end == "delete" else "sleep 600", "--wait", "--json") as send:
        try:
            world.until(lambda: any(message.streaming for message in world.history(to)))
            if end == "remove":
                world.control(end, "remove")
            else:
                world.call(ClearConversation(conversation_id=world.conversation(to).id, delete=end == "delete"))
            printed, complaint = send.communicate(timeout=30)
        finally:
            send.kill()
    assert "sleep 600" in json.loads(printed)["message"]["text"]
    # Its delivery is ended first, and the command may read that just before the message is deleted.
    ended = json.loads(printed)["message"]["deliveries"][0]["state"] in ("cancelled", "failed")
    assert ended or (send.returncode, b"was deleted" in complaint) == (1, True)

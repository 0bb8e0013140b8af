"""What a user's machine has and a clean one lacks: an editor, a new release, an expired sign-in, a new worktree."""

import json
import select
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.e2e.chatting import Chat
from tests.e2e.clis import CLIS
from tests.rig import homes


def chat_with(world, cli, *arguments, **spec):
    world.add("ada", cli, *arguments, **spec)
    return Chat(world, CLIS[cli])


def test_claude_started_from_an_editor_stays_out_of_it_and_takes_messages(world):
    with socket.create_server(("127.0.0.1", 0)) as editor:
        port = editor.getsockname()[1]
        world.env |= homes.FROM_AN_EDITOR | dict.fromkeys(homes.EDITOR_PORTS, str(port))
        lock = {"workspaceFolders": [str(world.project)], "pid": 1, "ideName": "VS Code", "transport": "ws"}
        (world.home / ".claude/ide").mkdir()
        (world.home / f".claude/ide/{port}.lock").write_text(json.dumps(lock))
        state = world.home / ".claude.json"
        state.write_text(json.dumps(json.loads(state.read_text()) | {"autoConnectIde": True}))
        chat_with(world, "claude").check_it_answers()
        assert not select.select([editor], [], [], 0)[0]


@pytest.mark.full
def test_gemini_does_not_look_for_an_update_that_stop_could_cut_off(world):
    asked = []

    class Registry(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Registry) as registry:
        threading.Thread(target=registry.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{registry.server_port}/"
        (world.home / ".npmrc").write_text(f"registry={address}\n@google:registry={address}\n")
        chat_with(world, "gemini").check_it_answers()
        registry.shutdown()
    assert asked == []


@pytest.mark.full
def test_a_restart_without_memory_also_forgets_what_the_members_arguments_resume(world):
    earlier = chat_with(world, "claude")
    secret = earlier.send("Noted.")
    earlier.reply_to(secret)
    earlier.control("remove")
    chat = chat_with(world, "claude", "--continue")
    chat.check_it_answers()
    assert secret.text in chat.last_call.body
    chat.control("restart_fresh")
    chat.check_it_answers()
    assert secret.text not in chat.last_call.body

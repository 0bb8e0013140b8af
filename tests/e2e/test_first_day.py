"""What a user's machine has and a clean one lacks: an editor, a new release, an expired sign-in, a new worktree."""

import asyncio
import json
import select
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from golutra_py.agents import timing
from golutra_py.agents.adapter import Launch
from golutra_py.agents.adapters.codex.adapter import Codex
from golutra_py.agents.cli_runner import CliRunner
from golutra_py.agents.reports import Finished
from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from golutra_py.terminal.terminal import Terminal
from tests.e2e.chatting import Chat, labels
from tests.e2e.clis import CLIS
from tests.rig import homes
from tests.rig.world import AGENT_CLIS, World, wait_for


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
def test_claude_started_from_cursor_installs_nothing_in_it(world):
    (cursor := world.home / "bin/cursor").parent.mkdir()
    cursor.write_text(f'#!/bin/sh\necho "$@" >>{cursor}.log\n')
    cursor.chmod(0o755)
    world.env["PATH"] += f":{cursor.parent}"
    world.env["VSCODE_GIT_ASKPASS_MAIN"] = f"{world.home}/.cursor-server/extensions/git/dist/askpass-main.js"
    chat = chat_with(world, "claude")
    chat.check_it_answers()
    chat.check_it_answers()
    assert not (log := cursor.with_suffix(".log")).exists(), log.read_text()


@pytest.mark.full
def test_a_ready_teams_trust_is_answered_on_cards(agent_clis, tmp_path):
    with World(tmp_path, trusted=False) as world:
        for command in ("init -q", "-c user.name=Ann -c user.email=ann@example.com commit --allow-empty -qm First"):
            subprocess.run(["git", *command.split()], cwd=world.project, env=world.env, check=True)
        for name, cli in (("ada", "claude"), ("bob", "claude"), ("cy", "codex")):
            world.add(name, cli, worktree=name != "ada")
        chats = [Chat(world, CLIS[one.cli], one.name) for one in world.team().members]
        waiting = [(chat, chat.send("Here."), chat.card(Phrase.TRUST)) for chat in chats]
        for chat, message, card in waiting:
            chat.pick(card, next(label for label in labels(card) if label.startswith(("Yes", "Trust"))))
            assert chat.reply_to(message).text == "Here."


@pytest.mark.full
@pytest.mark.parametrize("program", AGENT_CLIS)
def test_a_member_works_where_home_project_and_data_folder_have_a_space(agent_clis, tmp_path, program):
    with World(tmp_path / "Ann O'Lee") as world:
        chat = chat_with(world, program, approval="never", sandbox=False)
        reply = chat.ask({"shell": "echo hi >made"}, "**One.**")
        assert (reply.text, (world.project / "made").exists(), chat.notes()) == ("**One.**", True, [])
        chat.control("restart")
        chat.check_it_answers()
        assert "**One.**" in chat.last_call.body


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


@pytest.mark.core(cli=["codex"])
def test_an_expired_sign_in_holds_the_queue_until_the_user_has_signed_in(ada, cli):
    chat = Chat(ada, CLIS[cli])
    refusal = {"status": 401, "text": "OAuth token has expired", "headers": {"x-should-retry": "false"}}
    first, second = chat.send(refusal), chat.send("Two.")
    chat.until_held_for(Phrase.SIGNED_OUT, second)
    assert (chat.member.status, ada.delivery(first).state, ada.prompts(second.text)) == ("needs_you", "queued", [])
    ada.model.scripts[first.text] = [{"text": "One."}]
    ada.call(requests.ControlDelivery(delivery_id=ada.delivery(first).id, action="send"))
    assert (chat.reply_to(second).text, chat.replies(first)[-1]) == ("Two.", "One.")


@pytest.mark.full
def test_codex_offers_a_models_successor_on_a_card(world):
    config = world.home / ".codex/config.toml"
    config.write_text(config.read_text().replace('model = "scripted"', 'model = "gpt-5.6-sol"'))
    chat = chat_with(world, "codex")
    message = chat.send("Hello.")
    card = chat.card(Phrase.UPDATE)
    assert labels(card) == ["Try new model", "Use existing model"]
    chat.pick(card, "Use existing")
    assert (chat.reply_to(message).text, json.loads(chat.last_call.body)["model"]) == ("Hello.", "gpt-5.6-sol")


@pytest.mark.full
@pytest.mark.parametrize(
    ("program", "approval"),
    [("gemini", "ask"), ("gemini", "never"), ("qwen", "ask"), ("copilot", "never"), ("pi", "ask")],
)
def test_a_worktree_has_the_trust_that_the_user_gave_the_project(world, program, approval):
    (world.home / ".pi/agent/trust.json").write_text(json.dumps({str(world.project): True}))
    (world.home / ".qwen/trustedFolders.json").write_text(json.dumps({str(world.project): "TRUST_FOLDER"}))
    qwen = world.home / ".qwen/settings.json"
    qwen.write_text(qwen.read_text().replace('"enabled": false', '"enabled": true'))
    (world.project / ".pi").mkdir()
    (world.project / ".pi/settings.json").write_text("{}")
    for command in ("init -q", "add .", "-c user.name=Ann -c user.email=ann@example.com commit -qm First"):
        subprocess.run(["git", *command.split()], cwd=world.project, env=world.env, check=True)
    chat = chat_with(world, program, worktree=True, approval=approval)
    chat.until(lambda: chat.member.status == "online" or (chat.member.question and chat.member.question.options))
    assert (chat.member.question, chat.member.folder == str(world.project)) == (None, False)


@pytest.mark.full
async def test_codex_takes_a_message_that_comes_as_keys_as_on_windows(world, tmp_path, monkeypatch):
    monkeypatch.setattr(Codex, "is_on_windows", True)
    monkeypatch.setattr(timing, "ENTER_AGAIN_S", 1000)  # the first Enter must do
    reports = []
    runner = CliRunner(lambda: Codex, reports.append, scrollback=100, spawn=Terminal.spawn)
    write = runner.terminal.write
    runner.terminal.write = lambda data: write(data.replace(b"\x1b[200~", b"").replace(b"\x1b[201~", b""))
    (tmp_path / "scratch").mkdir()
    runner.start(Launch(cwd=str(world.project), env=world.env, scratch=tmp_path / "scratch", approval="never"))
    try:
        await asyncio.to_thread(wait_for, lambda: runner.state.ready)
        key = world.script("Done.")
        runner.send(f"[ann]: {key}\n\tone\ttwo\n\nthree")
        await asyncio.to_thread(wait_for, lambda: any(isinstance(one, Finished) for one in reports), timeout=30)
    finally:
        await runner.stop()
    assert [text.strip() for text in world.prompts(key)] == [f"[ann]: {key}\n    one    two\n\nthree"]


@pytest.mark.full
def test_pi_with_other_keys_and_another_look(world):
    keys = {"tui.input.submit": "ctrl+s", "tui.input.newLine": "enter", "app.interrupt": []}
    keys |= {"tui.select.up": "ctrl+p", "tui.select.down": ["f5", "ctrl+n"], "tui.select.confirm": "ctrl+y"}
    look = {"tuiMode": "fullscreen", "showHardwareCursor": True, "outputPad": 0, "editorPaddingX": 3, "theme": "light"}
    look |= {"quietStartup": True, "sessionDir": "~/elsewhere", "terminal": {"showTerminalProgress": True}}
    settings = world.home / ".pi/agent/settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | look))
    settings.with_name("keybindings.json").write_text(json.dumps(keys))
    assert_usable(chat_with(world, "pi"), "/session", "Tokens")


@pytest.mark.full
def test_copilot_with_vim_keys_and_another_look(world):
    look = {
        "editorMode": "vim",
        "scrollbar": False,
        "tabs": {"enabled": False},
        "showTimestamps": False,
        "mouse": False,
    }
    look |= {
        "statusLine": {"command": "echo mine"},
        "theme": "high-contrast",
        "banner": "always",
        "compactPaste": False,
    }
    look |= {"defaultPermissionMode": "allow-all", "defaultMode": "autopilot"}
    (world.home / ".copilot/settings.json").write_text(json.dumps(look))
    world.env["COPILOT_CLI_ENABLED_FEATURE_FLAGS"] = "VIM_MODE"
    assert_usable(chat_with(world, "copilot", approval="ask"), "/context", "Context Usage")


def assert_usable(chat, command, printed):
    """Check a card, an interrupt, one of the CLI's own commands, and a message after each."""
    refused = chat.send({"shell": "touch made"}, "Then not.")
    chat.pick(chat.card(Phrase.PERMISSION), -1)
    chat.ending(refused)
    assert not (chat.world.project / "made").exists()
    chat.until_asked(slow := chat.send({"wait": 100}))
    chat.control("interrupt")
    assert chat.ending(slow).reason == Phrase.INTERRUPTED.code()
    assert printed in chat.command(command)
    chat.check_it_answers()


@pytest.mark.full
@pytest.mark.parametrize("program", ["claude", "qwen", "opencode", "copilot", "pi"])
def test_a_cli_with_all_on_that_other_tests_turn_off(world, program):
    homes.as_a_user_has_it(world.home, world.env)
    subprocess.run(["git", "init", "-q"], cwd=world.project, env=world.env, check=True)
    chat = chat_with(world, program)
    chat.ask({"text": "Looking.", "shell": "echo hi"}, "**One.**")
    chat.ask("Two.")
    assert (chat.said(), len(chat.said("user")), chat.notes()) == (["**One.**", "Two."], 2, [])

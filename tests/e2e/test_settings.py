"""The CLIs under people's own settings, keys and arguments."""

import asyncio
import contextlib
import json
import sys

import pytest

from golutra_py.client.connection import Client
from golutra_py.client.terminal_link import TerminalLink
from golutra_py.protocol import requests
from golutra_py.protocol.models import Profile
from golutra_py.protocol.phrases import Phrase, phrase_of
from tests.e2e.clis import call, options, too_many_requests
from tests.e2e.set_ups import asking, block, chat_with, configure_gemini, on, subscribe_to_claude, tuned
from tests.rig.model_server import ModelServer
from tests.rig.world import World

LINES = "\n".join(f"Line {number} of a message that takes several pastes." for number in range(7))
CODEX_SETTINGS = """
[tui]
vim_mode_default = true
animations = false
raw_output_mode = true
status_line = []
terminal_title = []
alternate_screen = "always"
[tui.keymap]  # Enter makes a new line
composer.submit = "ctrl-x ctrl-s"
editor.insert_newline = "enter"
chat.interrupt_turn = "f9"
"""


def save(world, name, content):
    (world.home / ".claude" / name).write_text(json.dumps(content))


def bind(world, bindings):
    save(world, "keybindings.json", {"bindings": [{"context": "Chat", "bindings": bindings}]})


def use_profile(world, provider):
    provider.scripts = world.model.scripts
    world.env["NORTH_KEY"] = "secret-of-the-north"
    profile = Profile(name="north", cli="claude", endpoint=provider.url, model="north", key_variable="NORTH_KEY")
    world.call(requests.SaveProfile(profile=profile))


def assert_exact(world):
    text = f"{world.script('**exact**')}\n{LINES}"
    assert world.ask("ada", text).text == "**exact**"
    return text


def assert_interrupts(world):
    key = world.script({"wait": 100})
    message = world.send("ada", key)
    world.until(lambda: world.prompts(key))
    world.control("ada", "interrupt")
    assert phrase_of(world.settled(message)[0].deliveries[0].reason) is Phrase.INTERRUPTED


def clear(world):
    world.call(requests.SendMessage(conversation_id=world.conversation("ada").id, text="/clear", command=True))


def test_claudes_rebound_enter_and_the_users_own_flags_work_beside_ours(world):
    bind(world, {"enter": "chat:newline", "alt+enter": "chat:submit"})
    hook = {"hooks": [{"type": "command", "command": "touch hook-ran"}]}
    (world.project / "mine.json").write_text(json.dumps({"hooks": {"SessionStart": [hook]}}), "utf-8-sig")
    server = {"command": sys.executable, "args": ["-I", "-m", "golutra_py", "mcp"], "alwaysLoad": True}
    with ModelServer() as provider:
        use_profile(world, provider)
        world.add(
            *("ada", "claude", "--settings", "mine.json", "--append-system-prompt=Mind the commas."),
            *("--mcp-config", json.dumps({"mcpServers": {"mine": server}}), "--allowedTools", "Bash(touch *)"),
            profile="north",
            approval="ask",
        )
        text = assert_exact(world)
        assert provider.calls[-1].history[-1][1].endswith(text)
        calls = [{"shell": "touch allowed"}, {"tool": "list_team"}]
        assert world.ask("ada", world.script({"calls": calls}, "Unasked.")).text == "Unasked."
        world.until(lambda: assert_exact(world) and "mcp__mine__list_sessions" in provider.calls[-1].tools)
    assert "mcp__team__list_team" in provider.calls[-1].tools
    system = json.dumps(json.loads(provider.calls[-1].body)["system"])
    assert "Mind the commas." in system
    assert "ada" in system
    assert (world.project / "hook-ran").exists()
    assert (world.project / "allowed").exists()
    assert world.model.calls == []


@pytest.mark.full
def test_claudes_vim_mode_display_settings_and_disabled_hooks(world):
    settings = {
        "editorMode": "vim",
        "axScreenReader": True,
        "tui": "fullscreen",
        "disableAllHooks": True,
        "statusLine": {"type": "command", "command": "echo my status"},
        "language": "chinese",
        "env": {"CLAUDE_CODE_NO_FLICKER": "1", "CLAUDE_CODE_ACCESSIBILITY": "1", "CLAUDE_AX_SCREEN_READER": "1"},
    }
    flags = {"verbose": True, "showMessageTimestamps": True, "prefersReducedMotion": True, "showTurnDuration": False}
    save(world, "settings.json", settings | flags)
    world.env |= {"NO_COLOR": "1", "LANG": "zh_CN.UTF-8"}
    world.add("ada", "claude", "--name", "My session")
    for mode in ("INSERT", "NORMAL"):
        text = assert_exact(world)
        assert ("-- INSERT --" in world.screen("ada")) == (mode == "INSERT")
        assert world.model.calls[-1].history[-1][1].endswith(text)
        assert_interrupts(world)
        world.settled(world.send("ada", world.script({"status": 400})))  # it leaves a hint in the box
        assert_exact(world)
        if mode == "INSERT":
            world.keys("ada", "Escape")
    clear(world)
    assert_exact(world)
    assert text not in json.dumps(world.model.calls[-1].history)


@pytest.mark.full
def test_keys_follow_claudes_bindings_and_a_box_that_cannot_submit_is_named(world):
    bind(world, {"enter": None, "ctrl+x enter": None})
    world.add("ada", "claude")
    world.until(lambda: "keybindings.json" in str(world.member("ada").detail))
    assert "keybindings.json" in world.run("doctor", check=False).stdout
    bind(world, {"enter": "chat:newline", "ctrl+x enter": None, "ctrl+s": "chat:submit", "escape": None})
    world.control("ada", "restart")
    assert_exact(world)
    assert_interrupts(world)
    assert_exact(world)


@pytest.mark.full
def test_the_users_resume_chooses_claudes_first_conversation(world):
    session_id = "8d7c6b5a-1111-4222-8333-444455556666"
    world.add("eve", "claude", "--session-id", session_id)
    earlier = world.script("earlier")
    world.ask("eve", earlier)
    world.control("eve", "stop")
    world.add("ada", "claude", "--resume", session_id)
    for _ in range(2):
        assert_exact(world)
        assert earlier in world.model.calls[-1].body
        world.control("ada", "restart")
    assert "earlier" not in [message.text for message in world.history("ada")]


@pytest.mark.full
def test_a_profile_works_in_claudes_auto_mode(world):
    with ModelServer() as provider:
        use_profile(world, provider)
        provider.side_steps["security monitor"] = {"text": "<block>no</block>"}
        world.add("ada", "claude", profile="north")
        world.ask("ada", world.script({"shell": "sh -c 'echo > checked'"}, "Ran."))
    assert "auto mode on" in world.screen("ada")
    assert any("security monitor" in body for body in provider.side_bodies)
    assert (world.project / "checked").exists()


@pytest.mark.full
def test_claudes_first_warning_is_a_menu_and_replies_are_found_in_another_home(world, tmp_path):
    home = tmp_path / "second"
    home.mkdir()
    (world.home / ".claude.json").rename(home / ".claude.json")
    subscribe_to_claude(world)
    world.env["CLAUDE_CONFIG_DIR"] = str(home)
    chat = chat_with(world, "claude", approval="never")
    message = chat.send("**Hello**")
    chat.pick(chat.card(Phrase.MENU, "Bypass Permissions"), "Yes, I accept")
    assert chat.reply_to(message).text == "**Hello**"


@on(tuned("claude"))
def test_ctrl_z_does_not_strand_it(chat):
    chat.keys("C-z")
    chat.check_it_answers()


@on(tuned("codex"))
def test_the_users_keys_display_hooks_and_servers_work_beside_ours(chat):
    world = chat.world
    (world.home / ".codex/keys.config.toml").write_text(CODEX_SETTINGS, newline="\r\n")
    hooks = (
        'hooks={SessionStart=[{hooks=[{type="command",command="echo THEIR-HOOK"}]}],'
        f'UserPromptSubmit=[{{hooks=[{{type="command",command="{block()}"}}]}}]}}'
    )
    servers = f'mcp_servers={{theirs={{command="{world.command[0]}",args=["-I","-m","golutra_py","mcp"]}}}}'
    di = chat_with(
        *(world, "codex", "--profile", "keys", "--no-alt-screen", "-s", "read-only", "--enable", "multi_agent_v2"),
        *("-c", hooks, f"--config={servers}", "-c", "model_reasoning_effort=ultra"),
        name="di",
        approval="edits",
        role="You mind the commas.",
    )
    try:
        di.until(lambda: (question := di.member.question) and "Hooks need review" in question.text)
        di.keys("2")
        di.until_shown("› 2.")
        di.keys("Enter")
        di.check_it_answers("**Exact**")
        assert "» " in di.screen
        assert ("THEIR-HOOK" in di.last_call.body, "You mind the commas." in di.last_call.body) == (True, True)
        di.ask("again")
        assert {"mcp__team", "mcp__theirs"} <= {tool.partition("/")[0] for tool in di.last_call.tools}

        assert di.ending(di.post("FORBIDDEN")).reason == Phrase.PROMPT_BLOCKED.code("No secrets here")

        retried = di.send(too_many_requests(wait=60))
        di.until(lambda: phrase_of(di.member.detail) is Phrase.MODEL_RETRY)
        di.control("interrupt")
        assert di.ending(retried).reason == Phrase.INTERRUPTED.code()

        escalated = {"shell": "true", "args": {"sandbox_permissions": "require_escalated", "justification": "why"}}
        for act, argument, reason in (di.control, "interrupt", Phrase.INTERRUPTED), (di.keys, "3", Phrase.REFUSED):
            message = di.send(escalated)
            di.card()
            act(argument)
            assert di.ending(message).reason == reason.code()

        spawning = di.send(call("spawn_agent", message="Look.", task_name="scan", fork_turns="none"), "Started.")
        di.ending(spawning)
        assert di.replies(spawning) == ["Started.", "ack"]

        di.command("/plan")
        questions = [{"id": "a", "header": "A", "question": "Which?", "options": options("Red", "Blue")}]
        message = di.send(call("request_user_input", questions=questions), "Good.")
        di.answer(2, words="Two\nrows")
        assert (di.reply_to(message).text, "user_note: Two" in di.last_result()) == ("Good.", True)
    finally:
        di.control("stop")


@pytest.mark.full
def test_geminis_home_of_its_own_has_the_records_and_the_settings(world):
    (world.home / "own").mkdir()
    (world.home / ".gemini").rename(world.home / "own/.gemini")
    world.env["GEMINI_CLI_HOME"] = str(world.home / "own")
    chat_with(world, "gemini").check_it_answers("**Exact**")


@pytest.mark.full
def test_geminis_vim_mode_other_keys_and_a_bare_screen_take_messages(world):
    hidden = {"hideFooter": True, "hideContextSummary": True, "showSpinner": False, "showShortcutsHint": False}
    plain = {"dynamicWindowTitle": False, "useBackgroundColor": False, "accessibility": {"screenReader": True}}
    configure_gemini(world, general={"vimMode": True}, ui=hidden | plain | {"terminalBuffer": True})
    bindings = [("input.newline", "enter"), ("-input.newline", "ctrl+enter"), ("input.submit", "ctrl+enter")]
    (world.home / ".gemini/keybindings.json").write_text(json.dumps([{"command": c, "key": k} for c, k in bindings]))
    world.add("ada", "gemini")
    assert_interrupts(world)
    assert "Press 'i' for INSERT mode" in world.screen("ada")
    assert_exact(world)


@pytest.mark.full
async def test_closing_the_panel_after_geminis_trust_question_holds_no_message(agent_clis, tmp_path, monkeypatch):
    with World(tmp_path, trusted=False) as world:
        monkeypatch.setenv("GOLUTRA_HOME", str(world.data))
        chat = chat_with(world, "gemini")
        first = chat.send("One.")
        member = world.until_status("ada", "needs_you")
        async with Client(autostart=False) as client:
            link = TerminalLink(client, member.terminal)
            watching = asyncio.create_task(link.run())
            link.show(True)
            link.report(b"\x1b[I")
            link.type(b"\r")
            assert (await asyncio.to_thread(chat.reply_to, first)).text == "One."
            link.report(b"\x1b[O")  # told this, Gemini CLI would move the cursor out of its box
            link.show(False)
            await link.read_text()
            watching.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await watching
        chat.check_it_answers("Two.")
        chat.check_it_answers("Three.")


@on(tuned("qwen"), core=["qwen"])
def test_it_runs_in_chinese_and_in_vim_mode(chat):
    chat.check_it_answers("**Exact**")
    assert "进入插入模式" in chat.screen


@on(tuned("qwen"))
def test_the_users_flags_and_variables_hold_beside_ours(chat):
    def has_their_tool():
        """The CLI does not wait for the user's own server, so its tool comes with some later turn."""
        chat.ask({"shell": "printenv NODE_OPTIONS"}, "done")
        return any(tool.endswith("their_tool") for tool in chat.last_call.tools)

    chat.until(has_their_tool)
    assert any(tool.endswith("list_team") for tool in chat.last_call.tools)
    assert "Mind the commas." in chat.last_call.body
    assert "You are ada" in chat.last_call.body
    assert "--no-deprecation" in chat.last_result()
    assert "--import" not in chat.last_result()


@on(tuned("qwen"))
def test_without_a_chat_recording_replies_come_from_the_events(chat):
    bea = chat_with(chat.world, "qwen", "--no-chat-recording", name="bea")
    bea.check_it_answers("**one**")
    bea.check_it_answers("_two_")
    bea.control("stop")


@on(tuned("opencode"))
def test_a_member_goes_on_in_the_last_session_if_the_user_says_so(chat):
    chat.reply_to(remembered := chat.send("Remembered."))
    chat.control("stop")
    bob = chat_with(chat.world, "opencode", "--continue", name="bob", approval="never")
    try:
        assert bob.ask({"shell": "touch unasked"}, "Done.").text == "Done."
        assert remembered.text in bob.last_call.body
    finally:
        bob.control("stop")


@on(asking("pi"))
def test_the_users_instructions_hold_beside_ours(chat):
    chat.ask("Hello.")
    assert all(words in chat.last_call.body for words in ("THEIR_INSTRUCTIONS", "You are ada"))

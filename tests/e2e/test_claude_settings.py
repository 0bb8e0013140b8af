"""Claude Code under people's own settings and arguments."""

import json
import sys

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase, phrase_of
from golutra_py.protocol.records import Profile
from tests.rig.model_server import ModelServer

LINES = "\n".join(f"Line {number} of a message that takes several pastes." for number in range(7))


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
    assert phrase_of(world.settled(message)[0].deliveries[0].reason_code) is Phrase.INTERRUPTED


def clear(world):
    world.call(requests.SendMessage(conversation_id=world.conversation("ada").id, text="/clear", command=True))


def test_rebound_enter_and_the_users_own_flags_work_beside_ours(world):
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
def test_vim_mode_display_settings_and_disabled_hooks(world):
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
def test_keys_follow_the_bindings_and_a_box_that_cannot_submit_is_named(world):
    bind(world, {"enter": None, "ctrl+x enter": None})
    world.add("ada", "claude")
    world.until(lambda: "keybindings.json" in world.member("ada").detail)
    assert "keybindings.json" in world.run("doctor", check=False).stdout
    bind(world, {"enter": "chat:newline", "ctrl+x enter": None, "ctrl+s": "chat:submit", "escape": None})
    world.control("ada", "restart")
    assert_exact(world)
    assert_interrupts(world)
    assert_exact(world)


@pytest.mark.full
def test_the_users_resume_chooses_the_first_conversation(world):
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
def test_a_profile_works_in_auto_mode(world):
    with ModelServer() as provider:
        use_profile(world, provider)
        provider.side_steps["security monitor"] = {"text": "<block>no</block>"}
        world.add("ada", "claude", profile="north")
        world.ask("ada", world.script({"shell": "sh -c 'echo > checked'"}, "Ran."))
    assert "auto mode on" in world.screen("ada")
    assert any("security monitor" in body for body in provider.side_bodies)
    assert (world.project / "checked").exists()


@pytest.mark.full
def test_no_in_the_terminal_is_a_refusal(world):
    world.add("ada", "claude", approval="ask")
    message = world.send("ada", world.script({"shell": "touch refused"}))
    question = world.until(lambda: (question := world.member("ada").question) and question.id and question)
    world.until(lambda: world.keys("ada", str(len(question.choices))) or not world.member("ada").question)
    assert phrase_of(world.settled(message)[0].deliveries[0].reason_code) is Phrase.REFUSED

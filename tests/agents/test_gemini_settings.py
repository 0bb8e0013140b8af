"""The user's settings, key bindings and arguments for Gemini CLI."""

import json

import pytest

from golutra_py.agents.adapter import Launch, ToolServer
from golutra_py.agents.adapters.gemini import extension, screen
from golutra_py.agents.adapters.gemini.adapter import Gemini
from golutra_py.protocol.tools import MAX_WAIT_S

ID = "885ff553-9751-4b56-bdb6-716b476d40aa"
NO_ENTER = {"command": "-input.submit", "key": "Enter"}


def gemini(home, files=(), **launch):
    for name, text in dict(files).items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, "utf-8")
    env = {"HOME": str(home), "USERPROFILE": str(home)}
    return Gemini(Launch(cwd=str(home / "project"), env=env, scratch=home, **launch))


@pytest.mark.parametrize(
    ("bindings", "keys"),
    [
        ([], b"\r"),
        ([7, {"command": "input.submit", "keys": 7}], b"\r"),
        ([NO_ENTER, {"command": "input.submit", "keys": ["f5", "ctrl+s"]}], b"\x1b[115;5u"),
        ([{"command": "input.newline", "key": "enter"}, {"command": "input.submit", "key": "alt+s"}], b"\x1b[115;3u"),
        ([NO_ENTER, {"command": "input.submit", "key": "ctrl+enter"}], b""),  # that still makes a new line
        ([NO_ENTER], b""),
    ],
)
def test_the_key_that_submits_is_the_users_or_the_file_is_named(tmp_path, bindings, keys):
    adapter = gemini(tmp_path, {".gemini/keybindings.json": f"\ufeff// mine\r\n{json.dumps(bindings)}"})
    named = [] if keys else [f"input.submit in {tmp_path / '.gemini/keybindings.json'}"]
    assert (adapter.typing.enter_keys(), Gemini.unsupported_settings(adapter.launch.env, "")) == (keys, named)


def test_settings_may_have_comments_and_the_projects_win(tmp_path):
    user = '\ufeff{"a": "http://x/*", /* b */ "ui": {"useAlternateBuffer": true, // c\r\n}}'
    assert gemini(tmp_path, {".gemini/settings.json": user}).launch_layout() is screen.FULL_SCREEN
    project = {"project/.gemini/settings.json": '{"ui": {"useAlternateBuffer": false}}'}
    assert gemini(tmp_path, project).launch_layout() is screen.INLINE


@pytest.mark.parametrize(
    ("theirs", "session_id", "start"),
    [
        (["-y", "-m", "b"], ID, ["--resume", ID, "-y", "-m", "b"]),
        (["--approval-mode=plan"], ID, ["--resume", ID, "--model", "a", "--approval-mode=plan"]),
        (["--session-id", ID, "-y"], None, ["--session-id", ID, "--model", "a", "-y"]),
        ([f"--resume={ID}", "-y"], None, ["--resume", ID, "--model", "a", "-y"]),
        (["-r", "-y"], None, ["--resume", "latest", "--model", "a", "-y"]),
        (["-r", "3", "-y"], ID, ["--resume", ID, "--model", "a", "-y"]),
    ],
)
def test_no_flag_is_given_twice(tmp_path, theirs, session_id, start):
    adapter = gemini(tmp_path, model="a", approval="ask", extra_args=theirs, session_id=session_id)
    adapter.prepare()
    assert adapter.command() == ["gemini", *start, "--screen-reader=false"]


def test_our_tools_may_take_longer_than_their_longest_wait(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLUTRA_HOME", str(tmp_path))
    folder = extension.write((ToolServer("terminal", ["x"], preapproved=False),))
    (server,) = json.loads((folder / "gemini-extension.json").read_text())["mcpServers"].values()
    assert server["timeout"] > MAX_WAIT_S * 1000

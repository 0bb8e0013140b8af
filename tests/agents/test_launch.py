"""What every launch does about updates, browsers and the arguments that resume a conversation."""

import json
import sys

import psutil
import pytest

from golutra_py.agents import catalog
from golutra_py.agents.adapter import Launch
from golutra_py.agents.browser import with_free_browser
from golutra_py.agents.forgetting import note_forgotten, without_forgotten
from golutra_py.terminal.terminal import Terminal
from tests.rig.homes import trust_in_copilot
from tests.rig.world import is_alive, wait_for


def launch_in(folder, *arguments, **more):
    (folder / "scratch").mkdir(exist_ok=True)
    fields = {"cwd": str(folder), "env": {"HOME": str(folder)}, "scratch": folder / "scratch"}
    return Launch(**fields | more, extra_args=list(arguments))


def prepared(cli, launch):
    adapter = catalog.adapter_for(cli)(launch)
    adapter.prepare()
    return adapter


@pytest.mark.parametrize(
    ("cli", "switch"),
    [
        ("claude", '"DISABLE_AUTOUPDATER": "1"'),
        ("codex", "check_for_update_on_startup=false"),
        ("qwen", '"enableAutoUpdate": false'),
        ("opencode", '"OPENCODE_DISABLE_AUTOUPDATE": "1"'),
        ("pi", '"PI_SKIP_VERSION_CHECK": "1"'),
    ],
)
async def test_a_member_does_not_update_its_cli(tmp_path, cli, switch):
    adapter = prepared(cli, launch_in(tmp_path))
    settings = [file.read_text() for file in adapter.launch.scratch.glob("settings.json")]
    assert switch in " ".join([*adapter.command(), json.dumps(adapter.environment()), *settings])


@pytest.mark.parametrize(
    ("cli", "words"),
    [
        ("claude", "--resume old"),
        ("claude", "--session-id old"),
        ("claude", "-c --fork-session"),
        ("codex", "resume old"),
        ("codex", "fork --last"),
        ("gemini", "-r"),
        ("qwen", "--resume=old"),
        ("opencode", "-s old --fork"),
        ("copilot", "--continue"),
        ("pi", "--session old"),
    ],
)
def test_arguments_resume_nothing_once_the_member_was_told_to_forget(tmp_path, cli, words):
    launch, kind = launch_in(tmp_path, *words.split(), "--model", "m"), catalog.adapter_for(cli)
    assert without_forgotten(launch, kind) == launch
    note_forgotten(launch.scratch, words.split())
    assert without_forgotten(launch, kind).extra_args == ["--model", "m"]


def test_a_conversation_that_is_named_after_the_forgetting_is_resumed(tmp_path):
    launch = launch_in(tmp_path, "--resume", "other")
    note_forgotten(launch.scratch, ["--resume", "old"])
    assert without_forgotten(launch, catalog.adapter_for("claude")) == launch


def test_codex_resumes_the_members_conversation_and_not_also_that_of_its_arguments(tmp_path):
    command = prepared("codex", launch_in(tmp_path, "resume", "--last", session_id="own")).command()
    assert (command[1:3], command.count("resume"), "--last" in command) == (["resume", "own"], 1, False)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the system starts the browser")
@pytest.mark.parametrize(("opener", "theirs"), [("xdg-open", ""), ("$BROWSER", ""), ("$BROWSER", "firefox")])
async def test_stop_leaves_a_browser_that_the_cli_has_opened(tmp_path, opener, theirs):
    noted = tmp_path / "noted"
    for name in ("xdg-open", "firefox"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho $$ {name} "$1" >{noted}~; mv {noted}~ {noted}; exec sleep 60\n')
        (tmp_path / name).chmod(0o700)
    env = {"PATH": f"{tmp_path}:/usr/bin:/bin", "DISPLAY": ":9"} | ({"BROWSER": theirs} if theirs else {})
    terminal, env = Terminal(), with_free_browser(env, launch_in(tmp_path))
    terminal.spawn(["sh", "-c", f"{opener} 'http://localhost/?a&b'; sleep 60"], cwd=str(tmp_path), env=env)
    wait_for(noted.exists)
    pid, *called = noted.read_text().split()
    browser = psutil.Process(int(pid))
    await terminal.stop()
    assert (is_alive(browser), called) == (True, [theirs or "xdg-open", "http://localhost/?a&b"])
    browser.kill()


@pytest.mark.parametrize(
    ("levels", "is_trusted"),
    [
        ({"code/app": "TRUST_FOLDER"}, True),
        ({"code/other": "TRUST_PARENT"}, True),
        ({"code/ap": "TRUST_FOLDER"}, False),
        ({"code": "TRUST_FOLDER", "code/app": "DO_NOT_TRUST"}, False),
        ({"code/app": "TRUST_FOLDER", ".": "DO_NOT_TRUST"}, False),
        ({}, False),
    ],
)
def test_a_worktree_gets_only_the_trust_that_its_project_has(tmp_path, levels, is_trusted):
    (tmp_path / ".gemini").mkdir()
    saved = {str(tmp_path / folder): level for folder, level in levels.items()}
    (tmp_path / ".gemini/trustedFolders.json").write_text(json.dumps(saved))
    env = prepared("gemini", launch_in(tmp_path, project=str(tmp_path / "code/app"))).environment()
    assert ("GEMINI_CLI_TRUST_WORKSPACE" in env) == is_trusted


@pytest.mark.parametrize("approval", ["default", "ask", "edits"])
def test_trust_in_a_project_lets_copilot_run_nothing_unasked(tmp_path, approval):
    trust_in_copilot(tmp_path, tmp_path / "app")
    launch = launch_in(tmp_path, project=str(tmp_path / "app"), approval=approval)
    assert "COPILOT_ALLOW_ALL" not in prepared("copilot", launch).environment()


@pytest.mark.parametrize(
    ("approval", "theirs", "ours", "commits"),
    [
        ("never", "", True, False),
        ("edits", "", True, False),
        ("ask", "", False, False),
        ("never", "elevated", False, True),
    ],
)
def test_codex_can_write_on_windows_before_its_sandbox_is_set_up(
    tmp_path, monkeypatch, approval, theirs, ours, commits
):
    monkeypatch.setattr(catalog.adapter_for("codex"), "is_on_windows", True)
    (tmp_path / ".codex").mkdir()
    (tmp_path / ".codex/config.toml").write_text(f'windows.sandbox = "{theirs}"' if theirs else "")
    command = prepared("codex", launch_in(tmp_path, approval=approval, commit_folders=(tmp_path,))).command()
    assert ('windows={"sandbox"="unelevated"}' in command, 'default_permissions="golutra"' in command) == (
        ours,
        commits,
    )


def test_copilots_mode_for_screen_readers_is_named(tmp_path):
    (file := tmp_path / "settings.json").write_text('\ufeff{"screenReader": true}')
    named = catalog.adapter_for("copilot").unsupported_settings({"COPILOT_HOME": str(tmp_path)}, "")
    assert named == [f"screenReader in {file}"]

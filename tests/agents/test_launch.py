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
